package curl

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// writeOut prints the format of -w.
func (t *transfer) writeOut(outcome failure) {
	emit := t.p.Stdout.Print
	for rest := t.format; rest != ""; {
		field, after, closed := strings.Cut(rest, "}")
		if name, ok := strings.CutPrefix(field, "%header{"); ok && closed {
			emit(t.response.header(name))
		} else if name, ok := strings.CutPrefix(field, "%{"); !ok || !closed {
			var text string
			text, after = cutLiteral(rest)
			emit(text)
		} else if name == "stdout" {
			emit = t.p.Stdout.Print
		} else if name == "stderr" {
			emit = func(texts ...string) { t.p.Eprintf("%s", strings.Join(texts, "")) }
		} else if value, ok := t.variable(name, outcome); ok {
			emit(value)
		} else {
			t.p.Eprintf("curl: unknown --write-out variable: '%s'\n", name)
		}
		rest = after
	}
}

func cutLiteral(format string) (text, rest string) {
	for _, escape := range [][2]string{{"%%", "%"}, {`\n`, "\n"}, {`\r`, "\r"}, {`\t`, "\t"}} {
		if rest, ok := strings.CutPrefix(format, escape[0]); ok {
			return escape[1], rest
		}
	}
	return format[:1], format[1:]
}

func (t *transfer) variable(name string, outcome failure) (value string, known bool) {
	u := t.request.url
	switch name {
	case "http_code", "response_code":
		value = fmt.Sprintf("%03d", t.response.code)
	case "content_type":
		value = t.response.header("Content-Type")
	case "size_download":
		value = strconv.Itoa(len(t.response.body))
	case "size_upload":
		value = strconv.Itoa(len(t.request.body))
	case "size_header":
		value = strconv.Itoa(len(t.heads))
	case "num_redirects":
		value = strconv.Itoa(t.redirects)
	case "exitcode":
		value = strconv.Itoa(outcome.status)
	case "errormsg":
		value = outcome.message
	case "method":
		value = t.method(t.request)
	case "filename_effective":
		value = t.output
	case "url":
		value = t.given
	case "url_effective":
		if value = t.given; u != nil {
			value = u.String()
		}
	case "redirect_url":
		if next := t.location(); next != nil {
			value = next.String()
		}
	case "remote_port":
		if t.response.code != 0 {
			value = port(u)
		}
		value = cmp.Or(value, "0")
	case "remote_ip":
		if t.response.code != 0 {
			value = "127.0.0.1"
		}
	case "http_version":
		value = "1.1"
	case "time_total", "time_starttransfer":
		value = strconv.FormatFloat(time.Since(t.start).Seconds(), 'f', 6, 64)
	case "time_namelookup", "time_connect", "time_appconnect", "time_pretransfer", "time_redirect":
		value = "0.000000"
	default:
		return "", false
	}
	return value, true
}
