package sqlite

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/ncruces/go-sqlite3"
	"github.com/ncruces/go-sqlite3/vfs"

	"skillslate/sandbox/wasm/guest/proc"
)

// A database is a connection whose files are those of a process.
type database struct {
	*sqlite3.Conn
	vfsName string
}

func openDatabase(p *proc.Proc, name string, readOnly bool) (*database, error) {
	db := &database{}
	db.vfsName = fmt.Sprintf("guest-%p", db)
	vfs.Register(db.vfsName, fileSystem{p})
	flags := sqlite3.OPEN_READWRITE | sqlite3.OPEN_CREATE
	if readOnly {
		flags = sqlite3.OPEN_READONLY
	}
	var err error
	if db.Conn, err = sqlite3.OpenFlags(uri(name, db.vfsName), flags|sqlite3.OPEN_URI); err == nil {
		err = db.configure(p, name)
	}
	if err != nil {
		db.close()
		return nil, fmt.Errorf("unable to open database %q: %s", name, message(err))
	}
	return db, nil
}

func uri(name, vfsName string) string {
	if !strings.HasPrefix(name, "file:") {
		name = "file:" + strings.NewReplacer("%", "%25", "?", "%3f", "#", "%23", "/", "%2f").Replace(name)
		name = strings.Replace(name, "file:%2f", "file:///", 1)
	}
	name, _, _ = strings.Cut(name, "#")
	if strings.Contains(name, "?") {
		return name + "&vfs=" + vfsName
	}
	return name + "?vfs=" + vfsName
}

// configure restores the defaults of the sqlite3 command, where the library has stricter ones.
func (db *database) configure(p *proc.Proc, name string) error {
	db.SetInterrupt(p.Ctx)
	for _, setting := range []sqlite3.DBConfig{
		sqlite3.DBCONFIG_DQS_DML, sqlite3.DBCONFIG_DQS_DDL, sqlite3.DBCONFIG_TRUSTED_SCHEMA,
	} {
		if _, err := db.Config(setting, true); err != nil {
			return err
		}
	}
	pragmas := "PRAGMA foreign_keys=OFF; PRAGMA temp_store=MEMORY;"
	if usesWAL(p, name) {
		pragmas += "PRAGMA locking_mode=EXCLUSIVE;" // the one way to use a write-ahead log without shared memory
	}
	readFile := func(ctx sqlite3.Context, args ...sqlite3.Value) {
		if data, err := p.ReadInput(args[0].Text()); err == nil {
			ctx.ResultBlob(data)
		}
	}
	return errors.Join(db.Exec(pragmas), db.SetAuthorizer(authorize),
		db.CreateFunction("readfile", 1, sqlite3.DIRECTONLY, readFile))
}

func usesWAL(p *proc.Proc, name string) bool {
	const versionOffset, walVersion = 18, 2
	file, err := p.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	if _, err := file.Stat(); err != nil {
		return false
	}
	var header [versionOffset + 1]byte
	_, err = io.ReadFull(file, header[:])
	return err == nil && header[versionOffset] == walVersion
}

// authorize refuses an ATTACH that names another VFS, which would not see the sandbox's files.
func authorize(action sqlite3.AuthorizerActionCode, name, _, _, _ string) sqlite3.AuthorizerReturnCode {
	if action == sqlite3.AUTH_ATTACH && strings.HasPrefix(name, "file:") && strings.Contains(name, "vfs=") {
		return sqlite3.AUTH_DENY
	}
	return sqlite3.AUTH_OK
}

// close also ends the statements that a killed process left open, which would keep their locks.
func (db *database) close() {
	if db.Conn != nil {
		for _, stmt := range slices.Collect(db.Stmts()) {
			stmt.Close()
		}
		db.Close()
	}
	vfs.Unregister(db.vfsName)
}

// rows returns the whole result of a query, as text.
func (db *database) rows(query string) (rows [][]string, err error) {
	stmt, _, err := db.Prepare(query)
	if err != nil {
		return nil, err
	}
	defer stmt.Close()
	for stmt.Step() {
		row := make([]string, stmt.ColumnCount())
		for i := range row {
			row[i] = stmt.ColumnText(i)
		}
		rows = append(rows, row)
	}
	return rows, stmt.Err()
}

// column returns the first column of a query's result.
func (db *database) column(query string) (values []string, err error) {
	rows, err := db.rows(query)
	for _, row := range rows {
		values = append(values, row[0])
	}
	return values, err
}

// message words err as SQLite does, without the library's prefixes.
func message(err error) string {
	text := err.Error()
	if code, ok := errors.AsType[sqlite3.ErrorCode](err); ok {
		text = cmp.Or(strings.TrimPrefix(strings.TrimPrefix(text, code.Error()), ": "), text)
	}
	return strings.TrimPrefix(text, "sqlite3: ")
}
