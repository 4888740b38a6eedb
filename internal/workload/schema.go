package workload

import (
	"cmp"
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A schema is the tables that .sql files declare, after all their statements.
type schema struct {
	// tables has those that are not dropped, and order has all.
	tables map[string]*declaredTable
	order  []*declaredTable
	// indexed has the table of each index.
	indexed map[string]*declaredTable
}

type declaredTable struct {
	*pb.Source
	// namespace is the schema in SQL's sense, if its declaration names one.
	namespace   string
	constraints []*constraint
	// inherited is set if a query of it reads other tables too, which its constraints do not bind.
	inherited bool
}

// A declaration is a statement that changes a schema.
type declaration struct {
	place string
	apply func(*schema) error
}

// changeOf returns nil for a statement that changes no schema.
func changeOf(tree *pg.Node) func(*schema) error {
	switch n := tree.GetNode().(type) {
	case *pg.Node_CreateStmt:
		return func(s *schema) error { return s.create(n.CreateStmt) }
	case *pg.Node_AlterTableStmt:
		return func(s *schema) error { s.alter(n.AlterTableStmt); return nil }
	case *pg.Node_RenameStmt:
		return func(s *schema) error { s.rename(n.RenameStmt); return nil }
	case *pg.Node_IndexStmt:
		return func(s *schema) error { s.index(n.IndexStmt); return nil }
	case *pg.Node_DropStmt:
		return func(s *schema) error { s.drop(n.DropStmt); return nil }
	}
	return nil
}

// declaredTables runs the declarations of all files, in order.
func (a *assembler) declaredTables(drafts []*draft) (sources []*pb.Source) {
	s := &schema{tables: map[string]*declaredTable{}, indexed: map[string]*declaredTable{}}
	for _, d := range drafts {
		for _, statement := range d.schema {
			if err := statement.apply(s); err != nil {
				a.passOver(fmt.Errorf("%s: %s: %w", d.path, statement.place, err))
			}
		}
	}
	for _, t := range s.order {
		if s.has(t) {
			sources = append(sources, s.constrained(t))
		}
	}
	return sources
}

func (s *schema) has(t *declaredTable) bool { return t != nil && s.tables[t.GetName()] == t }

// add replaces any table of the same name.
func (s *schema) add(t *declaredTable) { s.tables[t.GetName()], s.order = t, append(s.order, t) }

// addOnce is for a tables.json, which is read with each file beside it.
func (s *schema) addOnce(source *pb.Source) {
	if s.tables[source.GetName()] == nil {
		s.add(&declaredTable{Source: proto.CloneOf(source)})
	}
}

// find returns nil for a table of the same name in another namespace.
func (s *schema) find(name *pg.RangeVar) *declaredTable {
	t := s.tables[name.GetRelname()]
	if t == nil || t.namespace != "" && cmp.Or(name.GetSchemaname(), t.namespace) != t.namespace {
		return nil
	}
	return t
}

// maxColumns is PostgreSQL's limit.
const maxColumns = 1600

func (s *schema) create(stmt *pg.CreateStmt) error {
	name := stmt.GetRelation()
	switch earlier := s.tables[name.GetRelname()]; {
	case earlier != s.find(name):
		return fmt.Errorf("table %q of the schema %q has the name of one in %q", name.GetRelname(), name.GetSchemaname(), earlier.namespace)
	case earlier != nil && stmt.GetIfNotExists():
		return nil
	}
	t := &declaredTable{Source: &pb.Source{Name: name.GetRelname()}, namespace: name.GetSchemaname()}
	for _, element := range slices.Concat(stmt.GetInhRelations(), stmt.GetTableElts()) {
		if like := s.find(cmp.Or(element.GetRangeVar(), element.GetTableLikeClause().GetRelation())); like != nil {
			like.inherited = like.inherited || element.GetRangeVar() != nil && stmt.GetPartbound() == nil
			for _, c := range like.GetColumns() {
				t.addColumn(proto.CloneOf(c))
			}
		}
		t.define(element.GetColumnDef())
	}
	if len(t.GetColumns()) > maxColumns {
		return fmt.Errorf("table %q has more columns than the limit of %d", t.GetName(), maxColumns)
	}
	s.add(t)
	for _, element := range stmt.GetTableElts() { // a constraint may come before its columns
		s.addConstraints(t, element)
	}
	return nil
}

func (t *declaredTable) addColumn(c *pb.Column) {
	if len(t.GetColumns()) <= maxColumns && Column(t.Source, c.GetName()) == nil {
		t.Columns = append(t.Columns, c)
	}
}

func (t *declaredTable) define(def *pg.ColumnDef) {
	if kind := def.GetTypeName(); def != nil {
		t.addColumn(&pb.Column{Name: def.GetColname(), Type: sqlType(kind), NotNull: slices.Contains(serialTypes, parse.LastName(kind.GetNames()))})
	}
}

var serialTypes = []string{"smallserial", "serial", "bigserial", "serial2", "serial4", "serial8"}

// sqlType takes names as the parser leaves them: it has turned bigint into int8.
func sqlType(name *pg.TypeName) pb.ColumnType {
	switch kind := parse.LastName(name.GetNames()); {
	case len(name.GetArrayBounds()) > 0:
	case slices.Contains([]string{"timestamp", "timestamptz", "date", "datetime"}, kind):
		return pb.ColumnType_COLUMN_TYPE_TIMESTAMP
	case slices.Contains([]string{"text", "varchar", "bpchar", "name", "string"}, kind):
		return pb.ColumnType_COLUMN_TYPE_STRING
	case slices.Contains([]string{"float4", "float8", "numeric", "double"}, kind):
		return pb.ColumnType_COLUMN_TYPE_FLOAT
	case slices.Contains([]string{"int2", "int4", "int8", "tinyint"}, kind) || slices.Contains(serialTypes, kind):
		return pb.ColumnType_COLUMN_TYPE_INTEGER
	}
	return pb.ColumnType_COLUMN_TYPE_OTHER
}

func (s *schema) alter(stmt *pg.AlterTableStmt) {
	t := s.find(stmt.GetRelation())
	if t == nil {
		return // a dump alters views and sequences as tables too
	}
	for _, node := range stmt.GetCmds() {
		command := node.GetAlterTableCmd()
		column := Column(t.Source, command.GetName())
		switch kind := command.GetSubtype(); {
		case kind == pg.AlterTableType_AT_AddColumn && Column(t.Source, command.GetDef().GetColumnDef().GetColname()) != nil: // IF NOT EXISTS
		case kind == pg.AlterTableType_AT_AddColumn || kind == pg.AlterTableType_AT_AddConstraint:
			t.define(command.GetDef().GetColumnDef())
			s.addConstraints(t, command.GetDef())
		case kind == pg.AlterTableType_AT_DropConstraint:
			t.dropConstraint(command.GetName())
		case column == nil:
		case kind == pg.AlterTableType_AT_SetNotNull || kind == pg.AlterTableType_AT_DropNotNull:
			column.NotNull = kind == pg.AlterTableType_AT_SetNotNull
		case kind == pg.AlterTableType_AT_AlterColumnType:
			column.Type = sqlType(command.GetDef().GetColumnDef().GetTypeName())
		case kind == pg.AlterTableType_AT_DropColumn:
			t.Columns = slices.DeleteFunc(t.Columns, func(c *pb.Column) bool { return c == column })
		}
	}
}

func (s *schema) rename(stmt *pg.RenameStmt) {
	switch t, kind, name := s.find(stmt.GetRelation()), stmt.GetRenameType(), stmt.GetNewname(); {
	case t == nil:
	case kind == pg.ObjectType_OBJECT_TABLE:
		delete(s.tables, t.GetName())
		t.Name, s.tables[name] = name, t
	case kind == pg.ObjectType_OBJECT_COLUMN && Column(t.Source, name) == nil:
		if column := Column(t.Source, stmt.GetSubname()); column != nil {
			column.Name = name
		}
	}
}

func (s *schema) drop(stmt *pg.DropStmt) {
	for _, object := range stmt.GetObjects() {
		parts := object.GetList().GetItems()
		name := &pg.RangeVar{Relname: parse.LastName(parts), Schemaname: parse.LastName(parts[:max(0, len(parts)-1)])}
		switch kind := stmt.GetRemoveType(); {
		case kind == pg.ObjectType_OBJECT_TABLE && s.find(name) != nil:
			delete(s.tables, name.GetRelname())
		case kind == pg.ObjectType_OBJECT_INDEX && s.indexed[name.GetRelname()] != nil:
			s.indexed[name.GetRelname()].dropConstraint(name.GetRelname())
		}
	}
}
