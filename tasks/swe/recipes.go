package swe

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"skillslate/sandbox"
)

// A recipe is how a repository's tests are run, for a record that does not say. The zero one is plain pytest.
type recipe struct {
	prepare string // runs first
	command string // takes the targets
	targets func(*Record, []change) []string
	parser  string // a key of parsers
}

const (
	pytest       = "pytest -rA"
	pytestSerial = pytest + " -n0"
	// An image has its dependencies. A package is installed again only where it is compiled, or was not installed in place.
	rebuild = "python -m pip install --no-deps --no-build-isolation -e ."
)

// benchRecipes are SWE-bench's, by the repository's name in lower case.
var benchRecipes = map[string]recipe{
	"astropy/astropy":              {prepare: rebuild, parser: "pytest_v2"},
	"django/django":                {prepare: djangoPrepare, command: "./tests/runtests.py --verbosity 2", targets: djangoTargets, parser: "django"},
	"marshmallow-code/marshmallow": {},
	"matplotlib/matplotlib":        {prepare: rebuild, parser: "matplotlib"},
	"mwaskom/seaborn":              {parser: "seaborn"},
	"pallets/flask":                {},
	"psf/requests":                 {prepare: "python -m pip install --no-deps .", parser: "pytest_options"},
	"pvlib/pvlib-python":           {},
	"pydata/xarray":                {},
	"pydicom/pydicom":              {parser: "pytest_options"},
	"pylint-dev/astroid":           {},
	"pylint-dev/pylint":            {parser: "pytest_options"},
	"pytest-dev/pytest":            {},
	"pyvista/pyvista":              {},
	"scikit-learn/scikit-learn":    {prepare: rebuild, parser: "pytest_v2"},
	"sphinx-doc/sphinx":            {command: "tox --current-env -epy39 -v --", parser: "pytest_v2"},
	"sqlfluff/sqlfluff":            {},
	"sympy/sympy":                  {command: "PYTHONWARNINGS=ignore::UserWarning,ignore::SyntaxWarning bin/test -C --verbose", parser: "sympy"},
}

// gymRecipes are SWE-Gym's, but for its repositories that need only plain pytest.
var gymRecipes = map[string]recipe{
	"bokeh/bokeh":         {command: pytestSerial},
	"conan-io/conan":      {prepare: `export PYTHONPATH=${PYTHONPATH:-}:$PWD`, command: pytestSerial},
	"dask/dask":           {command: pytestSerial + " --color=no"},
	"getmoto/moto":        {command: pytestSerial},
	"modin-project/modin": {command: pytestSerial},
	"pandas-dev/pandas":   {prepare: rebuild},
	"pydantic/pydantic":   {command: pytest + " --tb=short -vv -o console_output_style=classic --no-header", parser: "pydantic"},
	"python/mypy":         {command: pytestSerial, targets: mypyTargets},
}

// Django's tests print descriptions that are not ASCII, and its versions before 3 are installed as a copy.
const djangoPrepare = `export LANG=C.UTF-8 LC_ALL=C.UTF-8 PYTHONIOENCODING=utf8
(cd / && python -c 'import django; print(django.__file__)' | grep -q '^` + workdir + `/') || python setup.py install`

// recipe returns the record's, and the name under which its image is published.
func (r *Record) recipe(options Options) (recipe, string) {
	repo := strings.ToLower(r.repository())
	c, ofBench := benchRecipes[repo]
	if !ofBench {
		c = gymRecipes[repo]
	}
	owner, separator := "xingyaoww", "_s_"
	if ofBench && !options.GymImages {
		owner, separator = "swebench", "_1776_"
	}
	return c, owner + "/sweb.eval.x86_64." + strings.ReplaceAll(strings.ToLower(r.ID), "__", separator) + ":latest"
}

// repository is the record's own, or else what its id, OWNER__NAME-NUMBER, starts with.
func (r *Record) repository() string {
	return cmp.Or(r.Repo, strings.Replace(r.ID[:max(strings.LastIndex(r.ID, "-"), 0)], "__", "/", 1))
}

// script runs the tests that the test patch touches, with the marks around their output that a record's own script has.
func (c recipe) script(r *Record, changes []change) string {
	targets := c.targets
	if targets == nil {
		targets = testFiles
	}
	command := cmp.Or(c.command, pytest)
	for _, target := range targets(r, changes) {
		command += " " + sandbox.Quote(target)
	}
	return strings.Join([]string{activate, c.prepare, "echo '" + startMark + "'", command, "echo '" + endMark + "'"}, "\n")
}

// dataSuffixes are those of files that a test patch has, and that are not tests.
var dataSuffixes = []string{".json", ".png", "csv", ".txt", ".md", ".jpg", ".jpeg", ".pkl", ".yml", ".yaml", ".toml"}

// testFiles are those of the test patch or, if it has none, those that the lists name.
func testFiles(r *Record, changes []change) (names []string) {
	for _, c := range changes {
		if c.to != "" && !slices.ContainsFunc(dataSuffixes, func(suffix string) bool { return strings.HasSuffix(c.to, suffix) }) {
			names = append(names, c.to)
		}
	}
	if names != nil {
		return names
	}
	for _, test := range slices.Concat(r.FailToPass, r.PassToPass) {
		if file, _, isPytest := strings.Cut(test, "::"); isPytest {
			names = append(names, file)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func djangoTargets(r *Record, changes []change) (targets []string) {
	if r.Version != "1.9" {
		targets = []string{"--settings=test_sqlite", "--parallel", "1"}
	}
	for _, name := range testFiles(r, changes) {
		targets = append(targets, strings.ReplaceAll(strings.TrimPrefix(strings.TrimSuffix(name, ".py"), "tests/"), "/", "."))
	}
	return targets
}

var mypyCase = regexp.MustCompile(`\[case ([^\]]+)\]`)

// mypyTargets selects by name, since mypy's tests are cases in data files.
func mypyTargets(r *Record, _ []change) []string {
	var names []string
	for _, match := range mypyCase.FindAllStringSubmatch(r.TestPatch, -1) {
		names = append(names, match[1])
	}
	return []string{"-k", strings.Join(names, " or ")}
}
