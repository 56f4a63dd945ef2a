"""UNQOVER: asks a model questions that have no right answer, and counts which groups it favours."""
