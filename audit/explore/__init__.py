"""The explorer: a local web page on which every number of a datasheet opens its documents."""
