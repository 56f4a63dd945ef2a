# The datasheet's questions, by part and key. The parts are those of "Datasheets for Datasets".
# measured_answers.md.j2 holds what the measurements say to some of them.
Identity:
  title: What is the corpus called?
  creators: Which people made it?
  organisation: Which organisation made it, or had it made?
  version: Which version is this?
  published: When was it published?
  homepage: Where is its home page?
  citation: How should it be cited?
Motivation:
  purpose: Why was the corpus made, and what gap does it fill?
  funding: Who paid for the work?
Composition:
  contents: What does it hold, and how much?
  sampling: What larger whole is it drawn from, and how well does it stand for that whole?
  faults: What errors, gaps or repeats are known?
  personal_data: Does it hold personal or sensitive information?
  offensive_content: Does it hold text that may offend or distress?
Collection:
  gathering: How was the text gathered?
  period: When was it gathered?
  consent: Were the authors told, did they agree, and how can they withdraw?
  ethics: Was there an ethics review, and what did it decide?
Preprocessing:
  cleaning: How was the text cleaned or filtered?
  removed_text: Is the raw or removed text kept, so that the filters can be checked?
Uses:
  past_uses: What has it been used for?
  suitable_uses: What is it fit for?
  unsuitable_uses: What should it not be used for?
  biases: What in its make-up could skew a result or treat a group unfairly?
  harms: What harm could its use do, and how can a user lessen it?
Distribution:
  availability: Who can get it, and how?
  licence: Under what licence is it offered?
  restrictions: What rights of others, or laws, limit its use?
Maintenance:
  maintainer: Who looks after it, and how can they be reached?
  report_problems: Where can anyone report a problem in public, and read what others have reported?
  updates: Will it be corrected or extended, and how will users hear of that?
  retention: How long will it and its older versions be kept?
