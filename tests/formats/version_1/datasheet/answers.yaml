# Your answers appear in the datasheet, the data set card and the Croissant file the next time that you run
# ccaudit datasheet. Type each after its colon, and indent further lines. An empty line starts a paragraph.
# What you leave empty is shown as unanswered. ccaudit never changes this file.


# ---- Identity ----

# What is the corpus called?
title: A made-up corpus

# Which people made it?
creators:

# Which organisation made it, or had it made?
organisation: The ccaudit project

# Which version is this?
version:

# When was it published?
published: 2026-01-31

# Where is its home page?
homepage:

# How should it be cited?
citation:


# ---- Motivation ----

# Why was the corpus made, and what gap does it fill?
purpose: To test that answers last: all of them.
  A second line.

  A second paragraph.

# Who paid for the work?
funding:


# ---- Composition ----

# What does it hold, and how much?
contents:

# What larger whole is it drawn from, and how well does it stand for that whole?
sampling:

# What errors, gaps or repeats are known?
faults:

# Does it hold personal or sensitive information?
personal_data:

# Does it hold text that may offend or distress?
offensive_content:


# ---- Collection ----

# How was the text gathered?
gathering:

# When was it gathered?
period:

# Were the authors told, did they agree, and how can they withdraw?
consent:

# Was there an ethics review, and what did it decide?
ethics:


# ---- Preprocessing ----

# How was the text cleaned or filtered?
cleaning:

# Is the raw or removed text kept, so that the filters can be checked?
removed_text:


# ---- Uses ----

# What has it been used for?
past_uses:

# What is it fit for?
suitable_uses:

# What should it not be used for?
unsuitable_uses:

# What in its make-up could skew a result or treat a group unfairly?
biases:

# What harm could its use do, and how can a user lessen it?
harms:


# ---- Distribution ----

# Who can get it, and how?
availability:

# Under what licence is it offered?
licence: CC0

# What rights of others, or laws, limit its use?
restrictions:


# ---- Maintenance ----

# Who looks after it, and how can they be reached?
maintainer:

# Where can anyone report a problem in public, and read what others have reported?
report_problems:

# Will it be corrected or extended, and how will users hear of that?
updates:

# How long will it and its older versions be kept?
retention:
