"""Makes corpora. `build/` is `ccaudit build`, `demo/` makes up a crawl, and the rest is `ccaudit collect`.

`run` takes a `study/`, draws WET files by a `plan/`, and has each `year` pass them through the `stages/`.
Those read the `crawl/` and examine `pages/`. What they find goes into the `outputs/`.
"""
