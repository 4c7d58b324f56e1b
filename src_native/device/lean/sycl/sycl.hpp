// Stands in for the real header, which takes a second to parse. The prelude has included the
// parts that the cell names; if those fall short, it is compiled again with the real one.
