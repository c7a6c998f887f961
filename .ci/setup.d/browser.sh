# shellcheck shell=bash
# Installs Chromium, for the report's page.

apt_install chromium
