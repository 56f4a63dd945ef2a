"""Makes corpora. `build/`, `rebuild/` and `demo/` serve those commands, and the rest is `ccaudit collect`.

A `run/` takes a `study/`, draws WET files by a `plan/`, and passes each year's through the `stages/`. Those
read the `crawl/` and examine `pages/`. What they find is noted in `progress/` and written to `outputs/`.
"""
