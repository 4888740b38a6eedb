package workload

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v6"

	pb "github.com/planfuzz/planfuzz/proto/planfuzz/v1"
)

// A constraint is a key, a foreign key or an index. Only those that hold for every
// row are kept, because rewrites rely on them. It holds its columns and not their
// names, so that it follows a column that is renamed, and goes with one that is dropped.
type constraint struct {
	name    string
	kind    pg.ConstrType
	columns []*pb.Column

	// A foreign key's parent is nil until that is declared, which a later file may do.
	foreign    *pg.Constraint
	parent     *declaredTable
	referenced []*pb.Column
}

// plainIndex marks an index that constrains nothing.
const plainIndex = pg.ConstrType_CONSTR_TYPE_UNDEFINED

// addConstraints adds a table's constraint, or those of a column.
func (s *schema) addConstraints(t *declaredTable, element *pg.Node) {
	if c := element.GetConstraint(); c != nil {
		s.addConstraint(t, c, t.columnsNamed(slices.Concat(c.GetKeys(), c.GetFkAttrs())))
	}
	for _, node := range element.GetColumnDef().GetConstraints() {
		s.addConstraint(t, node.GetConstraint(), []*pb.Column{Column(t.Source, element.GetColumnDef().GetColname())})
	}
}

func (s *schema) addConstraint(t *declaredTable, stated *pg.Constraint, columns []*pb.Column) {
	c := &constraint{name: stated.GetConname(), kind: stated.GetContype()}
	if t.hasAll(columns) && !stated.GetSkipValidation() { // else it is kept only to be dropped by name
		c.columns = columns
	}
	switch t.constraints = append(t.constraints, c); c.kind {
	case pg.ConstrType_CONSTR_NOTNULL, pg.ConstrType_CONSTR_PRIMARY, pg.ConstrType_CONSTR_IDENTITY:
		for _, column := range c.columns {
			column.NotNull = true
		}
	case pg.ConstrType_CONSTR_FOREIGN:
		c.foreign = stated
		s.resolve(c)
	default:
	}
}

// resolve finds the columns that a foreign key names, or else the primary key.
func (s *schema) resolve(c *constraint) {
	parent := s.find(c.foreign.GetPktable())
	if parent == nil || c.referenced != nil {
		return
	}
	c.parent, c.referenced = parent, parent.columnsNamed(c.foreign.GetPkAttrs())
	if i := slices.IndexFunc(parent.constraints, func(k *constraint) bool { return k.kind == pg.ConstrType_CONSTR_PRIMARY }); i >= 0 && c.referenced == nil {
		c.referenced = parent.constraints[i].columns
	}
}

// index leaves out those on expressions or on only some rows, and those that keep no order.
func (s *schema) index(stmt *pg.IndexStmt) {
	t := s.find(stmt.GetRelation())
	if t == nil || stmt.GetWhereClause() != nil || stmt.GetAccessMethod() != "btree" {
		return
	}
	c := &constraint{name: stmt.GetIdxname(), kind: plainIndex}
	if stmt.GetUnique() {
		c.kind = pg.ConstrType_CONSTR_UNIQUE
	}
	for _, param := range stmt.GetIndexParams() {
		c.columns = append(c.columns, Column(t.Source, param.GetIndexElem().GetName()))
	}
	t.constraints, s.indexed[c.name] = append(t.constraints, c), t
}

// dropConstraint goes by name. If none has that, it may be any that has no name.
func (t *declaredTable) dropConstraint(name string) {
	if !slices.ContainsFunc(t.constraints, func(c *constraint) bool { return c.name == name }) {
		name = ""
	}
	t.constraints = slices.DeleteFunc(t.constraints, func(c *constraint) bool { return c.name == name })
}

// constrained returns t with the constraints that still stand.
func (s *schema) constrained(t *declaredTable) *pb.Source {
	for _, c := range t.constraints {
		switch columns := namesOf(c.columns); {
		case !t.hasAll(c.columns) || t.inherited:
		case c.kind == pg.ConstrType_CONSTR_PRIMARY || c.kind == pg.ConstrType_CONSTR_UNIQUE:
			t.Keys = append(t.Keys, &pb.Key{Columns: columns})
			fallthrough
		case c.kind == plainIndex:
			t.Indexes = append(t.Indexes, &pb.Index{Table: t.GetName(), Columns: columns})
		case c.kind == pg.ConstrType_CONSTR_FOREIGN:
			if s.resolve(c); s.has(c.parent) && !c.parent.inherited && c.parent.hasAll(c.referenced) && len(c.referenced) == len(columns) {
				t.ForeignKeys = append(t.ForeignKeys, &pb.ForeignKey{Columns: columns, Table: c.parent.GetName(), ReferencedColumns: namesOf(c.referenced)})
			}
		}
	}
	return t.Source
}

// columnsNamed has nil for a name that t lacks.
func (t *declaredTable) columnsNamed(names []*pg.Node) (columns []*pb.Column) {
	for _, name := range names {
		columns = append(columns, Column(t.Source, name.GetString_().GetSval()))
	}
	return columns
}

func (t *declaredTable) hasAll(columns []*pb.Column) bool {
	return len(columns) > 0 && !slices.ContainsFunc(columns, func(c *pb.Column) bool { return !slices.Contains(t.Columns, c) })
}

func namesOf(columns []*pb.Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.GetName())
	}
	return names
}
