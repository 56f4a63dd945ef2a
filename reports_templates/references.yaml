# The works that templates can cite, by key. Only details that were checked against the source are given.
dodge2021:
  kind: inproceedings
  author: Dodge, Jesse and Sap, Maarten and Marasović, Ana and Agnew, William and Ilharco, Gabriel and Groeneveld, Dirk and Mitchell, Margaret and Gardner, Matt
  title: "Documenting Large Webtext Corpora: A Case Study on the Colossal Clean Crawled Corpus"
  booktitle: Proceedings of the 2021 Conference on Empirical Methods in Natural Language Processing
  year: 2021
raffel2020:
  kind: article
  author: Raffel, Colin and Shazeer, Noam and Roberts, Adam and Lee, Katherine and Narang, Sharan and Matena, Michael and Zhou, Yanqi and Li, Wei and Liu, Peter J.
  title: Exploring the Limits of Transfer Learning with a Unified Text-to-Text Transformer
  journal: Journal of Machine Learning Research
  year: 2020
gebru2021:
  kind: article
  author: Gebru, Timnit and Morgenstern, Jamie and Vecchione, Briana and Vaughan, Jennifer Wortman and Wallach, Hanna and Daumé III, Hal and Crawford, Kate
  title: Datasheets for Datasets
  journal: Communications of the ACM
  year: 2021
blodgett2016:
  kind: inproceedings
  author: Blodgett, Su Lin and Green, Lisa and O'Connor, Brendan
  title: "Demographic Dialectal Variation in Social Media: A Case Study of African-American English"
  year: 2016
hutto2014:
  kind: inproceedings
  author: Hutto, C. J. and Gilbert, Eric
  title: "VADER: A Parsimonious Rule-Based Model for Sentiment Analysis of Social Media Text"
  year: 2014
hamilton2016:
  kind: inproceedings
  author: Hamilton, William L. and Clark, Kevin and Leskovec, Jure and Jurafsky, Dan
  title: Inducing Domain-Specific Sentiment Lexicons from Unlabeled Corpora
  year: 2016
li2020:
  kind: inproceedings
  author: Li, Tao and Khashabi, Daniel and Khot, Tushar and Sabharwal, Ashish and Srikumar, Vivek
  title: UNQOVERing Stereotyping Biases via Underspecified Questions
  year: 2020
brown2020:
  kind: inproceedings
  author: Brown, Tom B. and Mann, Benjamin and Ryder, Nick and others
  title: Language Models are Few-Shot Learners
  year: 2020
rae2021:
  kind: misc
  author: Rae, Jack W. and Borgeaud, Sebastian and Cai, Trevor and others
  title: "Scaling Language Models: Methods, Analysis & Insights from Training Gopher"
  year: 2021
penedo2024:
  kind: inproceedings
  author: Penedo, Guilherme and Kydlíček, Hynek and Ben Allal, Loubna and Lozhkov, Anton and Mitchell, Margaret and Raffel, Colin and Von Werra, Leandro and Wolf, Thomas
  title: "The FineWeb Datasets: Decanting the Web for the Finest Text Data at Scale"
  year: 2024
barbaresi2021:
  kind: inproceedings
  author: Barbaresi, Adrien
  title: "Trafilatura: A Web Scraping Library and Command-Line Tool for Text Discovery and Extraction"
  year: 2021
barbaresi2020:
  kind: article
  author: Barbaresi, Adrien
  title: "htmldate: A Python package to extract publication dates from web pages"
  year: 2020
holm1979:
  kind: article
  author: Holm, Sture
  title: A Simple Sequentially Rejective Multiple Test Procedure
  year: 1979
wilson1927:
  kind: article
  author: Wilson, Edwin B.
  title: Probable Inference, the Law of Succession, and Statistical Inference
  year: 1927
broder1997:
  kind: inproceedings
  author: Broder, Andrei Z.
  title: On the Resemblance and Containment of Documents
  year: 1997
spacy:
  kind: misc
  author: Honnibal, Matthew and Montani, Ines and Van Landeghem, Sofie and Boyd, Adriane
  title: "spaCy: Industrial-strength Natural Language Processing in Python"
  year: 2020
pedregosa2011:
  kind: article
  author: Pedregosa, F. and Varoquaux, G. and Gramfort, A. and others
  title: "Scikit-learn: Machine Learning in Python"
  year: 2011
commoncrawl:
  kind: misc
  author: Common Crawl
  title: Common Crawl's archive of the web
  url: https://commoncrawl.org
