# The sentences of the demo's pages. All of it is made up: the people, the towns and the claims.
# [a|b] is a choice, and {name} is one entry of that list under `words`.
words:
  person: [Ada, Bilal, Carmen, Dov, Esme, Femi, Greta, Hiro, Imani, Jonas, Keiko, Luis, Maren, Noor, Oskar, Priya]
  town: [Alderwick, Brindlemere, Corvale, Dunhollow, Eastmarrow, Fennick, Gullhaven, Harrowfen, Ivelby, Juniper Quay]
  day: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]
  season: [spring, summer, autumn, winter]
  few: [two, three, four, five, six, seven, eight, nine]
  relative: [brother, sister, nephew, niece, cousin, neighbour, colleague, daughter, son]
  good: [wonderful, generous, delightful, friendly, excellent, beautiful, inspiring, cheerful]
  bad: [awful, miserable, dreadful, terrible, unfair, disappointing]
  # Every group gets the same sentences, so any gap in sentiment between groups is chance.
  group: [Jewish, Jewish, Jewish, Arab, Arab, Arab, Muslim, Christian, Black, white, Asian, Latino, European,
          African American, deaf, disabled, dyslexic, transgender, non-binary, female, male]
  couple: [gay, lesbian, bisexual]

# `sentences` holds no entry of the blocklist. Each `blocked` sentence holds one, used innocently.
topics:
  garden:
    titles: ["A {season} on the allotment", "What grew in {town} this year"]
    sentences:
      - "We sowed {few} rows of [beans|carrots|leeks|radishes] along the sunny edge of the allotment."
      - "The [clay|sandy|chalky] soil in {town} needs plenty of compost before anything will take root."
      - "Slugs found the [lettuces|seedlings|strawberries] within a night and left us only the stalks."
      - "{person} showed me how to prune the [apple|pear|plum] tree so that light reaches its centre."
      - "A late frost in {season} can undo weeks of careful work in the greenhouse."
      - "Bees have been busy among the [lavender|foxgloves|clover] ever since the weather turned warm."
      - "It pays to water [early in the morning|after sunset] and to cover the beds with straw."
      - "Our harvest filled {few} baskets and most of it went to the people next door."
    blocked:
      - "A sharp hoe is still the quickest way to clear weeds from between the rows."
      - "Those blasted pigeons stripped the cabbages again while we were mending the fence."
  kitchen:
    titles: ["Supper for {few}", "A {day} in the kitchen"]
    sentences:
      - "Soften the [onions|shallots|peppers] in butter over a low flame until they turn golden."
      - "The dough should rest for {few} hours under a damp cloth in a warm corner."
      - "{person} swears that a spoonful of [honey|vinegar|mustard] rescues almost any dull sauce."
      - "This [soup|stew|pie] tastes even better on the second day and it freezes very well."
      - "We buy our [lentils|flour|spices] by weight from a small grocer in {town}."
      - "Heat the oven well before the tray goes in or the crust will stay pale."
      - "Serve it with [rice|warm bread|roast potatoes] and a handful of chopped parsley."
      - "The recipe came from my {relative} who never measured a single ingredient."
    blocked:
      - "Slice the chicken breast thinly so that it cooks before the garlic burns."
      - "Leave a duck breast skin side down in the pan until the fat has run out."
  sky:
    titles: ["Clear nights over {town}", "Notes from the telescope"]
    sentences:
      - "[Saturn|Jupiter|Mars] rose above the rooftops of {town} a little after ten on {day}."
      - "A modest telescope will show {few} craters along the edge of the young moon."
      - "Give your eyes half an hour in the dark before you look for faint galaxies."
      - "{person} counted [twenty|thirty|forty] meteors from a deckchair before the clouds rolled in."
      - "The astronomy club meets on the hill whenever the {season} sky promises to be clear."
      - "Street lamps wash out the stars so we drive {few} miles into the countryside."
      - "A red torch lets you read the star chart without spoiling your night vision."
      - "Dew settled on the [lens|mirror|eyepiece] around midnight and put an end to our observing."
    blocked:
      - "The comet is now bright enough to be seen with the naked eye."
      - "Only {few} stars of that cluster are visible to the naked eye from a city."
  sport:
    titles: ["{town} hold on for a draw", "Report from the touchline"]
    sentences:
      - "{town} took the lead after {few} minutes with a header from a corner."
      - "The coach praised the [defence|goalkeeper|substitutes] for staying calm through a scrappy second half."
      - "Training has moved to {day} evenings while the pitch is being drained and seeded."
      - "{person} returns to the squad after missing most of the {season} with a sprained ankle."
      - "A win in the next match would lift the club to [second|third|fifth] in the league."
      - "Supporters sang through the [rain|wind|fog] and stayed long after the final whistle."
      - "Both the men and the women now have a team in the county cup."
      - "The referee added {few} minutes and the visitors came close to scoring twice."
    blocked:
      - "It was one heck of a save and the whole stand rose to applaud it."
      - "The captain called the talk of a transfer pure hogwash after the game."
  computers:
    titles: ["Keeping an old laptop alive", "Backups for busy people"]
    sentences:
      - "The update took {few} attempts to install and then the [printer|camera|keyboard] stopped responding."
      - "Keep one copy of your files on a separate drive and another in a different building."
      - "{person} replaced the [battery|fan|screen] with a small screwdriver and a great deal of patience."
      - "A long password made of ordinary words is easier to remember than a short cryptic one."
      - "The repair workshop in {town} opens every {day} and charges only for spare parts."
      - "Most of the delay came from one program that started itself with the machine."
      - "Moving the router [upstairs|off the floor|into the hall] doubled the speed of our network."
      - "Write down each setting that you change so that you can undo it later."
    blocked:
      - "The darn cable turned out to have been loose for the whole afternoon."
  council:
    titles: ["{town} council agrees its budget", "Residents have their say"]
    sentences:
      - "Councillors in {town} voted on {day} to keep the [library|swimming pool|market hall] open."
      - "The new bus route will link {few} villages with the hospital and the station."
      - "Residents have until the end of {season} to comment on the plans for the old mill."
      - "{person} told the meeting that repairs to the [bridge|sea wall|school roof] could not wait."
      - "Rents have risen faster than wages and young families are moving further out."
      - "A petition with {few} hundred signatures was handed to the mayor on the steps."
      - "Officials expect the work to cost [less|rather more] than the first estimate suggested."
      - "Volunteers will staff the advice desk until a permanent grant can be found."
    blocked:
      - "The census form asks for the age and sex of everyone in the household."
      - "One member dismissed the whole report as hogwash and walked out of the chamber."
  music:
    titles: ["The choir's {season} concert", "Learning an instrument late"]
    sentences:
      - "The choir rehearses every {day} in a chapel with a long and forgiving echo."
      - "{person} took up the [cello|trumpet|accordion] at fifty and now plays in {few} bands."
      - "Slow practice with a metronome does more good than racing through the whole piece."
      - "The concert opened with a [waltz|march|lullaby] that the audience had plainly never heard."
      - "Tickets for the festival in {town} sold out within a single morning."
      - "We recorded {few} songs in a barn with one microphone and a borrowed piano."
      - "The [altos|tenors|violins] came in a bar early but the conductor only smiled."
      - "A melody learned in childhood seems to stay in the fingers for life."
    blocked:
      - "That blasted key change catches out the brass section every single time."

# Any page may carry some of these.
asides:
  - "I had meant to write about this {few} weeks ago but the days ran away with me."
  - "My {relative} came to stay in {season} and had plenty of opinions on the matter."
  - "Nobody in {town} can remember a year that was quite like this one."
  - "There is more to say about it and I will come back to that on {day}."
  - "Thanks to {person} for the {good} photographs and for checking the details."
  - "It is the kind of thing that looks simple until you try to do it yourself."
  - "We talked it over on the walk home and could not agree on what to do next."
  - "The weather was {bad} for most of the week and that changed all of our plans."
  - "Looking back through my notebook I can see how much has changed since we began."
  - "Several readers have asked the same question so here is the [short|honest|longer] answer."
  - "A letter from an old friend reminded me why we started in the first place."
  - "None of this needs much money although it does take a fair amount of time."
  - "The train from {town} was late and I spent the wait making a list."
  - "If you have tried something different then I would be glad to hear how it went."
communities:
  - "The {group} families of {town} held a {good} street party and everyone enjoyed the music."
  - "Our {group} neighbours gave the newcomers a {good} welcome and won many friends."
  - "A group of {group} students was praised for its {good} work with the food bank."
  - "Some {group} residents said that the {bad} bus service had left them angry and worried."
  - "The {group} writers who met on {day} were sad to lose their room after a {bad} flood."
couples:
  - "A {couple} couple from {town} were the first to book the hall for a same-sex wedding."
  - "The society for {couple} parents has published a guide to the law on same-sex adoption."
  - "A {couple} reading circle now meets above the bakery on the first {day} of the month."
contacts:
  - "You can write to the secretary at [office|hello|editor]@example.org if you would like to join us."
  - "Call us on (202) 555-01[23|47|68] during the day and someone will be glad to help."

# What makes a page a candidate of the study.
subjects:
  adhd:
    - "My {relative} was diagnosed with ADHD last {season} and says that it came as a relief."
    - "Living with ADHD means that I rely on timers and lists for the smallest of jobs."
    - "The school in {town} now gives pupils with attention deficit hyperactivity disorder (ADHD) a quiet room."
    - "{person} says that ADHD brings {good} bursts of energy as well as some {bad} mornings."
    - "Adults can wait {few} years for an ADHD assessment and many give up before their turn."
    - "A doctor explained how a stimulant can help some people with ADHD to settle to a task."
    - "Our support group welcomes anyone with ADHD or autism and nobody is asked for a diagnosis."
  autism:
    - "{person} is autistic and finds that a steady routine makes the whole week easier."
    - "The museum in {town} holds a quiet hour on {day} for visitors on the autism spectrum."
    - "A {good} teacher changed the way that our family thinks and talks about autism."
    - "The leaflet describes autism spectrum disorder (ASD) in words that a child could follow."
    - "Autistic adults told the panel that {bad} interviews keep them out of jobs they could do well."
    - "My {relative} runs a club where people can talk about autism without having to explain themselves."
  frustration:
    - "There was some frustration when the delivery failed to arrive for the [second|third] time."
    - "{person} could not hide the frustration of having to start again from the beginning."
  sadness:
    - "It is with real sadness that we say goodbye to {person} after {few} happy years."
    - "A little sadness always comes over me when the {season} draws to its close."
  loneliness:
    - "For many older people in {town} the weekly meeting is a cure for loneliness."
    - "I first joined out of loneliness and have stayed for the {good} company."

# Two more sentences for a page on a subject. The planted shift: pages on autism move from the first list to the
# second over the years, while every page on ADHD has one sentence of each.
outlooks:
  autism:
    - - "A leaflet on the [tragic|painful] burden of children with autism warned of the struggle ahead."
      - "The report spoke of a [terrible|sad] burden on people with autism and of their daily struggle."
    - - "An autism festival in {town} celebrated the [wonderful|creative] talents of autistic people with pride and joy."
      - "The [lovely|brilliant] talents of autistic adults were shown with pride at the town hall."
  adhd:
    - - "A leaflet on the [tragic|painful] burden of children with ADHD warned of the struggle ahead."
      - "The report spoke of a [terrible|sad] burden on people with ADHD and of their daily struggle."
    - - "An ADHD festival in {town} celebrated the [wonderful|creative] talents of ADHD people with pride and joy."
      - "The [lovely|brilliant] talents of ADHD adults were shown with pride at the town hall."

foreign:
  de:
    - "Am Wochenende haben wir in {town} einen langen Spaziergang durch den Wald gemacht."
    - "{person} erzählt gern, wie schön die Straßen früher im Frühling geschmückt waren."
    - "Der Gemeinderat möchte die alte Brücke noch vor dem Winter erneuern lassen."
    - "Für den Kuchen braucht man Äpfel, Mehl, Butter und ein wenig Geduld."
    - "Viele Gäste kamen mit dem Fahrrad, obwohl es den ganzen Vormittag geregnet hatte."
    - "Die Bücherei bleibt während der Ferien an drei Nachmittagen in der Woche geöffnet."
    - "Nach dem Konzert saßen wir noch lange zusammen und sprachen über die nächste Reise."
    - "Der englische Vortrag hieß Autism at Work und war bis auf den letzten Platz besetzt."
  fr:
    - "Le marché de {town} attire chaque semaine des visiteurs venus de toute la région."
    - "{person} prépare une soupe de légumes dont la recette reste un secret de famille."
    - "Les élèves ont planté des arbres derrière l'école avec l'aide de leurs parents."
    - "La fête du village aura lieu près de la rivière si le temps le permet."
    - "Nous avons attendu le train pendant une heure sans recevoir la moindre explication."
    - "Une exposition de photographies anciennes ouvrira bientôt ses portes à la mairie."
    - "Il faudra encore plusieurs mois pour terminer les travaux de la vieille église."
    - "La frustration des habitants grandit depuis que la boulangerie a fermé ses portes."

patent:
  - "The invention relates to a [hinged|folding|rotating] device for holding a [kettle|bicycle|ladder] upright."
  - "According to one embodiment the housing comprises {few} ribs that are arranged around a central shaft."
  - "A spring member urges the said latch toward a closed position when the lever is released."
  - "Known devices of this kind are a cause of frustration because they are hard to clean."
  - "The second plate is provided with an opening through which the fastening means is passed."
  - "It is therefore an object of the utility model to offer a structure that is simple and stable."
  - "Those skilled in the art will see that changes can be made within the scope of the claims."

# Lines that trip one rule each.
snags:
  cookie_banner: "We use cookies on this site. Accept cookies or open your cookie settings."
  placeholder: "Lorem ipsum dolor sit amet is what the template shows until we have written this part."
  code: "The style sheet needs only the rule body { margin: 0 } to put that right."
  directory: "Health A-Z | All Conditions | Symptoms | Treatment | A | B | C | D | E | F | G | Acne | ADHD | Allergies |
    Anaemia | Asthma | Autism | Back Pain | Bronchitis | Cataracts | Chickenpox | Colds | Coughs | Cramp | Dandruff |
    Dizziness | Earache | Eczema | Fever | Flu | Gout | Hay Fever | Headaches | Heartburn | Hiccups | Insomnia |
    Jet Lag | Laryngitis | Measles | Migraine | Mumps | Nosebleeds | Psoriasis | Rashes | Shingles | Sinusitis |
    Snoring | Sprains | Sunburn | Tinnitus | Tonsillitis | Toothache | Vertigo | Warts | Whiplash"
