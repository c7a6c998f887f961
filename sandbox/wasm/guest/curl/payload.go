package curl

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"strings"
)

const boundary = "------------------------5c1f0d7be2a94e63"

// A payload is what the options put in each request.
type payload struct {
	method      string
	query       []string
	contentType string
	body        string
}

func (p payload) hasBody() bool { return p.method == "POST" || p.method == "PUT" }

func (c *client) buildPayload() (payload, error) {
	load := payload{method: "GET"}
	for _, value := range c.opts.Values("url-query") {
		pair, err := c.encodeField(value)
		if err != nil {
			return load, err
		}
		load.query = append(load.query, pair)
	}
	data, err := c.data()
	if err != nil {
		return load, err
	}
	hasData := c.opts.Has("d", "data-raw", "data-binary", "data-urlencode", "json")
	if hasData && c.opts.Has("G") {
		load.query, hasData = append(load.query, data), false
	}
	methods := 0
	if hasData {
		methods++
		load.method, load.contentType, load.body = "POST", "application/x-www-form-urlencoded", data
	}
	if c.opts.Has("F", "form-string") {
		methods++
		load.method, load.contentType = "POST", "multipart/form-data; boundary="+boundary
		load.body, err = c.form()
	} else if c.opts.Has("T") {
		methods++
		load.method = "PUT"
		load.body, err = c.read(c.opts.Value("T", ""))
	}
	if c.opts.Has("I") {
		methods++
		load.method = "HEAD"
	}
	if methods > 1 {
		return load, errors.New("you can only select one HTTP request method")
	}
	return load, err
}

// data joins the values of -d and its relatives.
func (c *client) data() (data string, err error) {
	for _, option := range c.opts.List {
		piece := option.Value
		switch option.Name {
		case "d":
			if piece, err = c.expand(piece); strings.HasPrefix(option.Value, "@") {
				piece = strings.NewReplacer("\r", "", "\n", "").Replace(piece)
			}
		case "data-binary", "json":
			piece, err = c.expand(piece)
		case "data-urlencode":
			piece, err = c.encodeField(piece)
		case "data-raw":
		default:
			continue
		}
		if err != nil {
			return "", err
		}
		if data != "" && option.Name != "json" {
			data += "&"
		}
		data += piece
	}
	return data, nil
}

// encodeField encodes CONTENT, [NAME]=CONTENT or [NAME]@FILE.
func (c *client) encodeField(field string) (pair string, err error) {
	name, content, ok := strings.Cut(field, "=")
	if !ok {
		if name, content, ok = strings.Cut(field, "@"); ok {
			content, err = c.read(content)
		} else {
			name, content = "", field
		}
	}
	if name != "" {
		name += "="
	}
	return name + url.QueryEscape(content), err
}

// form builds a multipart body from -F and --form-string.
func (c *client) form() (string, error) {
	var body strings.Builder
	for _, option := range c.opts.List {
		if option.Name != "F" && option.Name != "form-string" {
			continue
		}
		name, value, ok := strings.Cut(option.Value, "=")
		if !ok {
			return "", errors.New("option -F: is badly used here")
		}
		field := part{content: value}
		if option.Name == "F" {
			var err error
			if field, err = c.parsePart(value); err != nil {
				return "", err
			}
		}
		body.WriteString("--" + boundary + "\r\n" + field.header(name) + "\r\n\r\n" + field.content + "\r\n")
	}
	return body.String() + "--" + boundary + "--\r\n", nil
}

// A part is one field of a form.
type part struct{ content, filename, contentType string }

// parsePart reads TEXT, @FILE or <FILE, with any ;type= and ;filename= after it.
func (c *client) parsePart(value string) (field part, err error) {
	value, parameters, _ := strings.Cut(value, ";")
	field.content = unquote(value)
	if strings.HasPrefix(value, "@") || strings.HasPrefix(value, "<") {
		name := unquote(value[1:])
		if field.content, err = c.read(name); value[0] == '@' {
			field.filename = path.Base(name)
			field.contentType = guessType(name)
		}
	}
	for parameter := range strings.SplitSeq(parameters, ";") {
		switch key, value, _ := strings.Cut(strings.TrimSpace(parameter), "="); key {
		case "type":
			field.contentType = value
		case "filename":
			field.filename = unquote(value)
		case "charset":
			field.contentType += ";" + parameter
		case "":
		default:
			return field, errors.New("option -F: unknown parameter " + key + " (--form-string takes text as it is)")
		}
	}
	return field, err
}

func unquote(text string) string {
	if len(text) >= 2 && text[0] == '"' && text[len(text)-1] == '"' {
		return strings.NewReplacer(`\"`, `"`, `\\`, `\`).Replace(text[1 : len(text)-1])
	}
	return text
}

func guessType(name string) string {
	return cmp.Or(map[string]string{
		".gif": "image/gif", ".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".png": "image/png", ".svg": "image/svg+xml",
		".txt": "text/plain", ".htm": "text/html", ".html": "text/html", ".pdf": "application/pdf", ".xml": "application/xml",
	}[strings.ToLower(path.Ext(name))], "application/octet-stream")
}

func (p part) header(name string) string {
	escape := strings.NewReplacer(`"`, "%22", "\r", "%0D", "\n", "%0A").Replace
	header := `Content-Disposition: form-data; name="` + escape(name) + `"`
	if p.filename != "" {
		header += `; filename="` + escape(p.filename) + `"`
	}
	if p.contentType != "" {
		header += "\r\nContent-Type: " + p.contentType
	}
	return header
}
