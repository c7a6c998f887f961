// Package ops has the families of its domain: logs, configuration and archives.
package ops

import "skillslate/tasks/builtin/family"

// Families lists the domain's families.
var Families = []*family.Family{
	logRotation, loginBlocklist, logRedaction, latencySummary, incidentArchive,
	configLayers, settingMigration, hostConfigs, backupPruning, releasePermissions,
}
