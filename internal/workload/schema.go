package workload

import (
	"fmt"
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"
	"google.golang.org/protobuf/proto"

	"github.com/planfuzz/planfuzz/internal/parse"
	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A schema is the tables that .sql files declare. It has only the constraints that
// hold for every row, because rewrites rely on them.
type schema struct {
	*building
	// constraints are keyed by table, so that one can be dropped by name.
	constraints map[string][]*pg.Constraint
	// indexed has the table of each index.
	indexed map[string]string
}

// A declaration is a statement that changes a schema.
type declaration func(*schema) error

// declarationOf returns nil for any other statement.
func declarationOf(tree *pg.Node) declaration {
	switch n := tree.GetNode().(type) {
	case *pg.Node_CreateStmt:
		return func(s *schema) error { return s.create(n.CreateStmt) }
	case *pg.Node_AlterTableStmt:
		return func(s *schema) error { return s.alter(n.AlterTableStmt) }
	case *pg.Node_IndexStmt:
		return func(s *schema) error { return s.index(n.IndexStmt) }
	case *pg.Node_DropStmt:
		return func(s *schema) error { return s.dropIndexes(n.DropStmt) }
	}
	return nil
}

func (d *draft) placed(declare declaration, line int) declaration {
	return func(s *schema) error {
		if err := declare(s); err != nil {
			return fmt.Errorf("%s: line %d: %w", d.path, line, err)
		}
		return nil
	}
}

// declaredTables runs the declarations of all files, in order.
func (a *assembler) declaredTables(drafts []*draft) []*pb.Source {
	s := &schema{newBuilding(&pb.Workload{}), map[string][]*pg.Constraint{}, map[string]string{}}
	for _, d := range drafts {
		for _, declare := range d.schema {
			if err := declare(s); err != nil {
				a.passOver(err)
			}
		}
	}
	for _, table := range s.Sources {
		for _, c := range s.constraints[table.GetName()] {
			s.constrain(table, c)
		}
	}
	return s.Sources
}

func (s *schema) create(stmt *pg.CreateStmt) error {
	table := &pb.Source{Name: stmt.GetRelation().GetRelname()}
	if stmt.GetIfNotExists() && s.sources[table.GetName()] != nil {
		return nil
	}
	delete(s.constraints, table.GetName())
	for _, element := range slices.Concat(stmt.GetInhRelations(), stmt.GetTableElts()) {
		if like := element.GetRangeVar().GetRelname() + element.GetTableLikeClause().GetRelation().GetRelname(); like != "" {
			for _, c := range s.sources[like].GetColumns() {
				addColumn(table, proto.CloneOf(c))
			}
		}
		s.addElement(table, element)
	}
	if len(table.GetColumns()) > maxColumns {
		return fmt.Errorf("table %q has more columns than the limit of %d", table.GetName(), maxColumns)
	}
	s.put(table)
	return nil
}

// maxColumns is PostgreSQL's limit.
const maxColumns = 1600

func addColumn(table *pb.Source, c *pb.Column) {
	if len(table.GetColumns()) <= maxColumns && Column(table, c.GetName()) == nil {
		table.Columns = append(table.Columns, c)
	}
}

// addElement adds a column or a constraint.
func (s *schema) addElement(table *pb.Source, element *pg.Node) {
	constraints := []*pg.Node{element}
	if def := element.GetColumnDef(); def != nil {
		kind := parse.LastName(def.GetTypeName().GetNames())
		addColumn(table, &pb.Column{Name: def.GetColname(), Type: sqlType(def.GetTypeName()), NotNull: slices.Contains(serialTypes, kind)})
		constraints = def.GetConstraints()
		for _, c := range constraints { // as if they were the table's
			c.GetConstraint().Keys = []*pg.Node{pg.MakeStrNode(def.GetColname())}
		}
	}
	for _, node := range constraints {
		if c := node.GetConstraint(); c != nil {
			s.constraints[table.GetName()] = append(s.constraints[table.GetName()], c)
			setNotNull(table, c)
		}
	}
}

func setNotNull(table *pb.Source, c *pg.Constraint) {
	if slices.Contains([]pg.ConstrType{pg.ConstrType_CONSTR_NOTNULL, pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_IDENTITY}, c.GetContype()) {
		for _, name := range namesOf(c.GetKeys()) {
			if column := Column(table, name); column != nil {
				column.NotNull = true
			}
		}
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

func (s *schema) alter(stmt *pg.AlterTableStmt) error {
	table := s.sources[stmt.GetRelation().GetRelname()]
	if table == nil {
		return nil // a dump alters views and sequences as tables too
	}
	for _, node := range stmt.GetCmds() {
		command := node.GetAlterTableCmd()
		column := Column(table, command.GetName())
		switch kind := command.GetSubtype(); {
		case kind == pg.AlterTableType_AT_AddColumn || kind == pg.AlterTableType_AT_AddConstraint:
			s.addElement(table, command.GetDef())
		case kind == pg.AlterTableType_AT_DropConstraint:
			s.drop(table.GetName(), command.GetName())
		case column == nil:
		case kind == pg.AlterTableType_AT_SetNotNull || kind == pg.AlterTableType_AT_DropNotNull:
			column.NotNull = kind == pg.AlterTableType_AT_SetNotNull
		case kind == pg.AlterTableType_AT_AlterColumnType:
			column.Type = sqlType(command.GetDef().GetColumnDef().GetTypeName())
		case kind == pg.AlterTableType_AT_DropColumn:
			table.Columns = slices.DeleteFunc(table.Columns, func(c *pb.Column) bool { return c == column })
		}
	}
	return nil
}

// drop drops a constraint by its name. If none has that, it may be any that has no name.
func (s *schema) drop(table, name string) {
	if !slices.ContainsFunc(s.constraints[table], func(c *pg.Constraint) bool { return c.GetConname() == name }) {
		name = ""
	}
	s.constraints[table] = slices.DeleteFunc(s.constraints[table], func(c *pg.Constraint) bool { return c.GetConname() == name })
}

// index leaves out those on expressions, and those on only some rows.
func (s *schema) index(stmt *pg.IndexStmt) error {
	c := &pg.Constraint{Conname: stmt.GetIdxname(), Contype: plainIndex}
	if stmt.GetUnique() {
		c.Contype = pg.ConstrType_CONSTR_UNIQUE
	}
	for _, param := range stmt.GetIndexParams() {
		c.Keys = append(c.Keys, pg.MakeStrNode(param.GetIndexElem().GetName()))
	}
	if table := stmt.GetRelation().GetRelname(); stmt.GetWhereClause() == nil {
		s.constraints[table], s.indexed[c.GetConname()] = append(s.constraints[table], c), table
	}
	return nil
}

func (s *schema) dropIndexes(stmt *pg.DropStmt) error {
	for _, object := range stmt.GetObjects() {
		if name := parse.LastName(object.GetList().GetItems()); stmt.GetRemoveType() == pg.ObjectType_OBJECT_INDEX && s.indexed[name] != "" {
			s.drop(s.indexed[name], name)
		}
	}
	return nil
}

// plainIndex marks an index that constrains nothing.
const plainIndex = pg.ConstrType_CONSTR_TYPE_UNDEFINED

func (s *schema) constrain(table *pb.Source, c *pg.Constraint) {
	columns := namesOf(slices.Concat(c.GetKeys(), c.GetFkAttrs()))
	if !hasColumns(table, columns) {
		return
	}
	switch c.GetContype() {
	case pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_UNIQUE:
		table.Keys = append(table.Keys, &pb.Key{Columns: columns})
		fallthrough
	case plainIndex:
		table.Indexes = append(table.Indexes, &pb.Index{Table: table.GetName(), Columns: columns})
	case pg.ConstrType_CONSTR_FOREIGN:
		key := &pb.ForeignKey{Columns: columns, Table: c.GetPktable().GetRelname(), ReferencedColumns: s.referenced(c)}
		if !c.GetSkipValidation() && len(key.GetReferencedColumns()) == len(columns) && hasColumns(s.sources[key.GetTable()], key.GetReferencedColumns()) {
			table.ForeignKeys = append(table.ForeignKeys, key)
		}
	default:
	}
}

// referenced returns the columns that a foreign key names, or else the primary key.
func (s *schema) referenced(foreign *pg.Constraint) []string {
	for _, c := range s.constraints[foreign.GetPktable().GetRelname()] {
		if c.GetContype() == pg.ConstrType_CONSTR_PRIMARY && len(foreign.GetPkAttrs()) == 0 {
			return namesOf(c.GetKeys())
		}
	}
	return namesOf(foreign.GetPkAttrs())
}

func namesOf(nodes []*pg.Node) (names []string) {
	for _, node := range nodes {
		names = append(names, node.GetString_().GetSval())
	}
	return names
}
