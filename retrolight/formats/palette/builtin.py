"""Palettes that are known by name, each in its maker's order."""

_PICO8 = (
    "000000 1d2b53 7e2553 008751 ab5236 5f574f c2c3c7 fff1e8 "
    "ff004d ffa300 ffec27 00e436 29adff 83769c ff77a8 ffccaa "
)

PALETTES = {
    # Lexaloffle
    "pico8": _PICO8,
    # Colours 16 to 31 are the console's 128 to 143.
    "pico8-32": _PICO8 + "291814 111d35 422136 125359 742f29 49333b a28879 f3ef7d "
    "be1250 ff6c24 a8e72e 00b543 065ab5 754665 ff6e59 ff9d81",
    # GrafxKid; the default of TIC-80
    "sweetie16": "1a1c2c 5d275d b13e53 ef7d57 ffcd75 a7f070 38b764 257179 "
    "29366f 3b5dc9 41a6f6 73eff7 f4f4f4 94b0c2 566c86 333c57",
    # Takashi Kitao
    "pyxel": "000000 2b335f 7e2072 19959c 8b4852 395c98 a9c1ff eeeeee "
    "d4186c d38441 e9c35b 70c6a9 7696de a3a3a3 ff9798 edc7b0",
    # Richard "DawnBringer" Fhager
    "db16": "140c1c 442434 30346d 4e4a4e 854c30 346524 d04648 757161 "
    "597dce d27d2c 8595a1 6daa2c d2aa99 6dc2ca dad45e deeed6",
    "db32": "000000 222034 45283c 663931 8f563b df7126 d9a066 eec39a "
    "fbf236 99e550 6abe30 37946e 4b692f 524b24 323c39 3f3f74 "
    "306082 5b6ee1 639bff 5fcde4 cbdbfc ffffff 9badb7 847e87 "
    "696a6a 595652 76428a ac3232 d95763 d77bba 8f974a 8a6f30",
    # The shades of the first Game Boy's screen, lightest first as on the console.
    "gameboy": "9bbc0f 8bac0f 306230 0f380f",
}
