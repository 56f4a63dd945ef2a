"""How terms are used over the years: the sentiment and the words near them, and the share of each form."""
