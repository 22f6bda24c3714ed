"""What the engine says in Indonesian, and the words from which `cues` builds its patterns."""

PHRASES = {
    "fallback": "Maaf, saya belum bisa membantu soal itu. Bisa dijelaskan dengan cara lain?",
    "to_greeting": "Halo! Ada yang bisa saya bantu?",
    "to_thanks": "Sama-sama!",
    "to_parting": "Kalau ada yang lain, silakan hubungi saya lagi.",
    "ask": "Boleh sebutkan {what}?",
    "confirm": "Saya pastikan dulu: {what}\n\nBoleh saya lanjutkan?",
    "true": "ya",
    "false": "tidak",
    "no_value": "(belum tersedia)",
    "declined": "Baik, tidak ada yang saya ubah.",
    "which": "Yang mana yang Anda maksud?",
    "unsure": "Supaya tidak keliru, apakah maksud Anda:",
    "none_of_these": "Bukan itu",
    "failed": "Maaf, permintaan itu belum berhasil saya proses.",
    "unknown": "Saya belum bisa memastikan hasilnya. Rekan kami akan memeriksanya untuk Anda.",
    "handoff": "Saya sambungkan Anda dengan rekan kami.",
    "left_to_team": "Saya tidak bisa membantu soal itu. Rekan kami akan menjawabnya di sini.",
    "team_away": "Tim kami sedang tidak bertugas. Kami akan menjawab setelah kembali pada {when}.",
    "team_busy": (
        "Maaf membuat Anda menunggu. Tim kami sedang sibuk, dan akan menjawab paling lambat {when}."
    ),
    "team_unsure": "Tim kami sedang tidak bertugas. Kami akan menjawab secepatnya.",
    "moment": "EEEE, d MMMM 'pukul' HH.mm (z)",  # a pattern of Babel's
    "done": "Sudah selesai diproses.",
    "left": "Baik.",
    "no_evidence": "Saya tidak menemukan informasinya. Bisa dijelaskan lebih rinci?",
    "source": "Sumber: {what}",
    "and": " dan ",
    "yes": "Ya",
    "no": "Tidak",
    "not_allowed": "Maaf, saya tidak diizinkan melakukan itu.",
    "asked_staff": "Ini perlu persetujuan rekan kami. Hasilnya akan dikabarkan di sini.",
    "with_staff": "Permintaan Anda masih ditangani rekan kami. Hasilnya akan dikabarkan di sini.",
    "withdraw": "Tarik permintaan saya",
    "withdrawn": "Baik, permintaan Anda sudah saya tarik.",
    "staff_approved": "Rekan kami telah menyetujui permintaan Anda.",
    "staff_declined": "Maaf, permintaan Anda tidak disetujui rekan kami.",
    "already_done": "Permintaan itu sudah disetujui dan selesai diproses.",
    "done_what": "Sudah selesai diproses: {what}",
    "not_all": "Saya belum bisa menyelesaikan sisa jawaban saya. Ada lagi yang Anda perlukan?",
    "unfit_choice": "Silakan pilih salah satu.",
    "options": "Pilihannya: {what}.",
    "unfit_number": "Saya perlu satu angka, misalnya 4.",
    "unfit_amount": "Saya perlu satu nominal, misalnya 250 ribu.",
    "unfit_date": "Saya perlu satu tanggal yang pasti, misalnya {what}.",
    "unfit_time": "Saya perlu satu jam yang pasti, misalnya jam 7 malam atau 19:30.",
    "unfit_email": "Saya perlu alamat email lengkap, misalnya nama@example.com.",
    "unfit_phone": "Saya perlu nomor telepon lengkap.",
    "unfit_code": "Saya tidak menemukannya. Mohon ketik persis seperti yang tertulis.",
    "unfit_text": "Maaf, saya belum menangkap maksudnya.",
    "too_low": "Paling sedikit {what}.",
    "too_high": "Paling banyak {what}.",
    "too_early_date": "Tanggal paling awal adalah {what}.",
    "too_late_date": "Tanggal paling akhir adalah {what}.",
    "too_early_time": "Paling awal pukul {what}.",
    "too_late_time": "Paling lambat pukul {what}.",
    "way_out": "Jika tidak ingin melanjutkan, kita bisa berhenti atau mulai lagi.",
    "start_again": "Mulai lagi",
    "stop": "Berhenti",
}

MARKER = (
    "saya|aku|anda|mau|ingin|bisa|tidak|apa|apakah|berapa|bagaimana|tolong|yang|dan|dengan|"
    "untuk|sudah|belum|halo|selamat|terima|kasih|kapan|kenapa|ini|itu|uang|pesanan|"
    "terimakasih|makasih|mksh|trims|kak|permisi|pagi|siang|malam|jumpa"
)

_NOT = "(?:tidak|tak|tdk|e?nggak?|gak?|gk|ndak|kagak)"
YES = (
    "i?ya+|iy|yoi|oke+|okeh|baik(?:lah)?|setuju|(?:sudah |udah )?(?:benar|bener|betul|sesuai)|"
    "lanjut(?:kan)?|konfirmasi|boleh|siap|sip|mau|tentu|yakin|gas|mantap|"
    f"{_NOT} masalah"
)
POLITE = (
    "terima ?kasih|makasih|silah?kan|tolong|saya|aku|kak|pak|bu|mas|mbak|min|dong|deh|sih|"
    "lah|saja|aja|eh"
)
NO = f"{_NOT}(?: (?:usah|mau|perlu|setuju|benar|dulu))?|bukan|belum|jangan|salah|nanti|lain kali"
FORBIDS = f"(?:tolong |saya )?(?:jangan(?! lupa)|{_NOT} (?:usah|jadi|mau))"
STOP = f"batal(?:kan|in)?|{_NOT} ?jadi|berhenti|lupakan|berubah pikiran"
UNSURE = (
    f"(?:{_NOT}|belum|kurang) ?(?:tahu|tau|yakin|ingat|paham|ngerti)|(?<!jangan )lupa|entah|"
    "^(?:mungkin$|(?:se)?bentar|tunggu)"
)
RESTART = "mulai (?:lagi|ulang)|dari awal|^ulang(?:i)?(?: lagi)?$"
WISH = "mau|ingin|bisa|kita|ayo|mulai|ulangi?|lagi|ya"
RESUME = "lanjut(?:kan)?|teruskan"
CORRECTS = "ganti|ubah|salah|keliru|ralat|maksud(?:nya)?|(?:se)?harusnya|jadi(?:nya|kan)?|yang lain"
SECOND_THOUGHT = "maaf|sori|eh|ya ?s?udah|yaudah|kalau(?: (?:begitu|gitu))?"
REPLACES = "(?:se)?harusnya|(?:yang|yg) (?:benar|bener|betul)|(?:men)?jadi|maksud(?:nya| saya)"
NO_REPLACEMENT = "lain|lama|yang baru"
BUT = "tapi|tetapi|melainkan"
LEAD_IN = "itu|yaitu|maksud saya"
NAME_LEAD_IN = r"nama(?:nya|ku| saya| aku)(?: adalah)?|atas nama|a/n|a\.n\.|saya(?! mau| ingin)"
INTRODUCES = "nama(?:nya|ku| saya| aku)(?: adalah)?"
LABELS_NAME = r"atas nama|a/n|nama(?:nya|ku| saya| aku)(?: adalah)?|^ ?nama:?"
MAY_LABEL_NAME = "saya"
BEFORE_VALUE = "untuk|buat|pada|di|kami|ada|hari|cuma"
NAME = "nama(?:nya|ku)?"
PEOPLE = "orang|org|tamu"
INSTRUCTS = "^(?:(?:hanya|jangan|selalu) )?(?:gunakan|pakai|panggil|tanyakan)"
FORMAT_HINT = "misal(?:nya)?|contoh(?:nya)?|seperti|(?:dalam |dengan |ber)?format"
NEGATION = "tidak|nggak|gak|jangan|bukan|belum"
QUESTION = "apa|berapa"
ASKS_FOR_MORE = "ada|lain(?:nya)?|lagi"
REQUEST = "tolong|mohon|mau|ingin"
CONJUNCTION = "dan(?: juga)?|lalu|terus|serta|sekalian"

BEFORE_FOLLOW_UP = "oke"
FOLLOW_UP_START = r"(?:kalau|kalo|klo|dan|terus|(?:bagaimana|gimana) (?:dengan|kalau|untuk))\b"
FOLLOW_UP_END = r"\b(?:gimana|bagaimana)"
FRAGMENT = r"(?:kalau|kalo|klo|dan) (?:untuk|buat|di|ke|dari|hari|pakai)\b|(?:kalau|kalo|klo) \w+\?"

GREETING = "hal+o|hai|(?:selamat )?(?:pagi|siang|sore|malam)|apa kabar|assalamualaikum"
ACKNOWLEDGEMENT = (
    "oke|baik(?:lah)?|i?ya|tidak|terima kasih|makasih|banyak|kak|sudah|dan|kalau (?:begitu|gitu)"
)

NAMES_GREETING = "menyapa|sapaan"
ALWAYS = "selalu"

ABOUT_ONESELF = r"nama|alamat|saya (?:punya|tinggal|suka|alergi|pakai)|\w+ saya"
LOOKS_BACK = (
    r"(?:saya|aku) tanya(?:kan)? (?:\w+ )?(?:tadi|kemarin|sebelumnya)|"
    r"(?:tadi|kemarin|sebelumnya|terakhir) (?:saya|aku|kita) (?:tanya|bertanya|bahas)\w*|"
    "terakhir kali|(?:masih )?ingat"
)
ASKS = r"^apa\b"
SECRET = "sandi"
IS = r"adalah\b"

NUMBER_WORD = (
    r"satu|dua|tiga|empat|lima|enam|tujuh|delapan|sembilan|\w*(?:puluh|belas|ratus|ribu|juta)"
)
SHORT_MULTIPLIER = "rb|jt"

SUFFIX = "nya"
STOP_WORDS = (
    "ada|adalah|akan|aku|anda|apa|apakah|atau|bagaimana|berapa|bisa|dan|dari|dengan|di|ingin|ini|"
    "itu|kami|kapan|ke|mau|mohon|pada|saya|tolong|untuk|yang"
)

QUESTION_LABEL = "t|tanya|pertanyaan"

MONTHS = "jan|feb|mar|apr|mei|jun|jul|agu|sep|okt|nov|des"
