"""The language of a document, and the English names of those that py3langid knows."""

from ccaudit_core.fields import UNKNOWN, Field, Kind, register
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import languages_of

_LISTED = """ace Acehnese, af Afrikaans, am Amharic, an Aragonese, ar Arabic, ary Moroccan Arabic,
arz Egyptian Arabic, as Assamese, az Azerbaijani, ba Bashkir, bcl Central Bikol, be Belarusian, bg Bulgarian,
bn Bengali, br Breton, bs Bosnian, ca Catalan, crh Crimean Tatar, cs Czech, cy Welsh, da Danish, de German,
dz Dzongkha, el Greek, en English, eo Esperanto, es Spanish, et Estonian, eu Basque, ext Extremaduran,
fa Persian, fi Finnish, fo Faroese, fr French, fuv Nigerian Fulfulde, fy Western Frisian, ga Irish,
gcf Guadeloupean Creole, gcr Guianese Creole, gd Scottish Gaelic, gl Galician, gom Goan Konkani,
grc Ancient Greek, gu Gujarati, gug Paraguayan Guarani, guw Gun, ha Hausa, hbo Ancient Hebrew, he Hebrew,
hi Hindi, hr Croatian, ht Haitian Creole, hu Hungarian, hy Armenian, id Indonesian, ig Igbo, is Icelandic,
it Italian, ja Japanese, jv Javanese, ka Georgian, kab Kabyle, kik Kikuyu, kk Kazakh, km Khmer, kn Kannada,
ko Korean, ku Kurdish, ky Kyrgyz, la Latin, lb Luxembourgish, lg Ganda, lij Ligurian, ln Lingala, lo Lao,
lt Lithuanian, ltg Latgalian, lv Latvian, mg Malagasy, mk Macedonian, ml Malayalam, mn Mongolian, mr Marathi,
ms Malay, mt Maltese, my Burmese, ne Nepali, nl Dutch, nn Norwegian Nynorsk, no Norwegian, nso Northern Sotho,
oc Occitan, om Oromo, or Odia, pa Punjabi, pl Polish, ps Pashto, pt Portuguese, qu Quechua, ro Romanian,
ru Russian, rw Kinyarwanda, sa Sanskrit, sdh Southern Kurdish, se Northern Sami, si Sinhala, sk Slovak,
sl Slovenian, sn Shona, so Somali, sq Albanian, sr Serbian, st Southern Sotho, sv Swedish, sw Swahili,
ta Tamil, te Telugu, tg Tajik, th Thai, tk Turkmen, tl Tagalog, tr Turkish, tt Tatar, ug Uyghur, uk Ukrainian,
ur Urdu, uz Uzbek, uzs Southern Uzbek, vec Venetian, vi Vietnamese, vo Volapük, wa Walloon, xh Xhosa,
yo Yoruba, zh Chinese, zu Zulu"""
NAMES = dict(entry.strip().split(" ", 1) for entry in _LISTED.split(","))


@register("detected_language", "Language")
class Language(Field):
    kind, no_value, stands_in = Kind.TEXT, UNKNOWN, True
    labels = NAMES | {UNKNOWN: "Cannot be told"}

    def derive(self, documents: Documents) -> list[str | None]:
        return languages_of(documents)
