package table

import (
	"encoding/xml"
	"io"
	"strings"

	"skillslate/results/score"
)

type junitCounts struct {
	Name     string `xml:"name,attr"`
	Tests    int    `xml:"tests,attr"`
	Failures int    `xml:"failures,attr"`
	Errors   int    `xml:"errors,attr"`
}

type junitReport struct {
	XMLName xml.Name `xml:"testsuites"`
	junitCounts
	Suites []junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	junitCounts
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out,omitempty"`
}

type junitCase struct {
	Class   string      `xml:"classname,attr"`
	Name    string      `xml:"name,attr"`
	Failure *junitFault `xml:"failure"`
	Error   *junitFault `xml:"error"`
	Output  string      `xml:"system-out,omitempty"`
}

type junitFault struct {
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (c *junitCounts) count(test junitCase) {
	if c.Tests++; test.Failure != nil {
		c.Failures++
	} else if test.Error != nil {
		c.Errors++
	}
}

func (r *junitReport) add(name, output string, tests []junitCase) {
	suite := junitSuite{junitCounts{Name: oneLine(name)}, tests, Printable(output)}
	for i, test := range tests {
		tests[i].Class = suite.Name
		suite.count(test)
		r.count(test)
	}
	r.Suites = append(r.Suites, suite)
}

// WriteJUnit prints the gate's findings as JUnit XML: a suite for each row, and a test for each metric, bound and skill.
func WriteJUnit(w io.Writer, c score.Comparison) error {
	report := junitReport{junitCounts: junitCounts{Name: oneLine(c.Title)}}
	for _, pair := range c.Pairs {
		var tests []junitCase
		for _, f := range findings(pair) {
			test := junitCase{Name: oneLine(f.name), Output: oneLine(f.text)}
			if f.failed {
				test.Failure, test.Output = &junitFault{test.Output, test.Output}, ""
			}
			tests = append(tests, test)
		}
		report.add(rowName(pair), strings.Join(changeLines(c.Changes, true), "\n"), tests)
	}
	for _, name := range c.Unpaired {
		report.add(name, "", []junitCase{{Name: "success", Error: &junitFault{Message: "The new run lacks this row."}}})
	}
	data, err := xml.MarshalIndent(report, "", "  ")
	if err == nil {
		_, err = io.WriteString(w, xml.Header+string(data)+"\n")
	}
	return err
}
