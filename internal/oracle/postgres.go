package oracle

type postgresCommand struct{}
