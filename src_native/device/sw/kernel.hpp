// Stands in for the header that programs include. A kernel cell has all of that already.
