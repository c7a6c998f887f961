package harbor

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/go-viper/mapstructure/v2"
	"github.com/pelletier/go-toml/v2"
)

// A table is a part of a manifest as its file has it.
type table = map[string]any

// maxManifestBytes is far above real use. The parsers of TOML and YAML take time with the square of the number of keys.
const maxManifestBytes = 64 << 10

var errLongManifest = fmt.Errorf("its settings are over the limit of %d KiB", maxManifestBytes>>10)

// ParseManifest reads the text of a task.toml. As in Harbor, unknown keys are ignored.
func ParseManifest(text string) (*Manifest, error) {
	if len(text) > maxManifestBytes {
		return nil, errLongManifest
	}
	document := table{}
	if err := toml.Unmarshal([]byte(text), &document); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			err = fmt.Errorf("line %d: %w", line, err)
		}
		return nil, err
	}
	return decodeManifest(document, false)
}

func decodeManifest(document table, strict bool) (*Manifest, error) {
	manifest := &Manifest{}
	if err := decode(document, manifest, strict); err != nil {
		return nil, err
	}
	return manifest, manifest.validate()
}

func decode(from, into any, strict bool) error {
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result: into, TagName: "json", Squash: true, WeaklyTypedInput: true, ErrorUnused: strict, DecodeHook: normalise,
	})
	if err == nil {
		err = decoder.Decode(from)
	}
	if cause, ok := errors.AsType[*mapstructure.DecodeError](err); ok {
		return cause
	}
	return err
}

// defaults are Harbor's, by the type that a table becomes.
var defaults = map[reflect.Type]table{
	reflect.TypeFor[Manifest]():    {"schema_version": "1.4", "environment": table{}, "verifier": table{}},
	reflect.TypeFor[Environment](): {"build_timeout_sec": 600, "os": "linux", "network_mode": public},
	reflect.TypeFor[Verifier]():    {"timeout_sec": 600},
	reflect.TypeFor[Step]():        {"verifier": table{}},
	reflect.TypeFor[Hook]():        {"service": mainService, "timeout_sec": 60},
	reflect.TypeFor[Health]():      {"interval_sec": 5, "timeout_sec": 30, "retries": 3, "start_interval_sec": 5},
}

// normalise expands shorthands, renames old keys and fills in defaults, as each value is decoded.
func normalise(_, to reflect.Type, value any) (any, error) {
	given, isTable := value.(table)
	switch {
	case to == reflect.TypeFor[Artifact]() && !isTable:
		return table{"source": value}, nil
	case to == reflect.TypeFor[Rewards]() && !isTable:
		return table{mainReward: value}, nil
	case to.Kind() == reflect.Float64 || to.Kind() == reflect.Int64:
		if number, err := strconv.ParseFloat(fmt.Sprint(value), 64); err != nil || !(number >= 0) || math.IsInf(number, 0) { //nolint:staticcheck // in this form, NaN fails too
			return nil, fmt.Errorf("is %.40q, not a number from 0 up", fmt.Sprint(value))
		}
	}
	if !isTable || defaults[to] == nil {
		return value, nil
	}
	current := table{}
	for key, item := range given {
		if item != nil {
			current[strings.ToLower(key)] = item
		}
	}
	var err error
	switch to {
	case reflect.TypeFor[Manifest]():
		rename(current, "version", "schema_version")
	case reflect.TypeFor[Environment]():
		err = updateEnvironment(current)
	}
	filled := maps.Clone(defaults[to])
	maps.Copy(filled, current)
	return filled, err
}

// take removes a key and returns its value, or nil.
func take(t table, key string) any {
	value := t[key]
	delete(t, key)
	return value
}

// rename moves a value to its current key, unless that has one.
func rename(t table, old, current string) {
	if value := take(t, old); value != nil && t[current] == nil {
		t[current] = value
	}
}

func updateEnvironment(environment table) error {
	if system, ok := environment["os"].(string); ok {
		environment["os"] = strings.ToLower(system)
	}
	if allowed := take(environment, "allow_internet"); allowed != nil && environment["network_mode"] == nil {
		online, err := strconv.ParseBool(fmt.Sprint(allowed))
		if err != nil {
			return fmt.Errorf("has an allow_internet of %v: use true or false", allowed)
		}
		if !online {
			environment["network_mode"] = noNetwork
		}
	}
	for _, key := range []string{"memory", "storage"} {
		size, isText := take(environment, key).(string)
		if !isText {
			continue
		}
		megabytes, err := parseMegabytes(size)
		if err != nil {
			return fmt.Errorf("has a %s of %.40q: %w", key, size, err)
		}
		if current := environment[key+"_mb"]; current != nil && fmt.Sprint(current) != fmt.Sprint(megabytes) {
			return fmt.Errorf("has a %s of %s, but a %[1]s_mb of %[3]v", key, size, current)
		}
		environment[key+"_mb"] = megabytes
	}
	return nil
}

func parseMegabytes(size string) (int64, error) {
	for unit, megabytes := range map[string]float64{"K": 1.0 / 1024, "M": 1, "G": 1024} {
		if digits, has := strings.CutSuffix(strings.ToUpper(strings.TrimSpace(size)), unit); has {
			if number, err := strconv.ParseFloat(strings.TrimSpace(digits), 64); err == nil && number >= 0 && number <= maxMegabytes {
				return int64(number * megabytes), nil
			}
		}
	}
	return 0, errors.New("use a size such as 512M or 2G")
}
