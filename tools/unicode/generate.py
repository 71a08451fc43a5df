"""Writes the tables that ext/text/unicode.c reads, from the Unicode Character Database.

Decompositions come from the package unicodedata2, and properties and case folding from regex.
"""

import argparse
import sys
import textwrap
from collections.abc import Hashable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

import regex  # type: ignore[import-untyped, import-not-found, unused-ignore]
import unicodedata2 as ucd  # type: ignore[import-not-found, unused-ignore]

Item = TypeVar("Item", bound=Hashable)

CHARACTERS = "".join(map(chr, range(sys.maxunicode + 1)))
LEAF_BITS, BRANCH_BITS = 4, 5
IOTA_SUBSCRIPT = "\u0345"

# The values of CharacterKind. A character has the first kind whose set holds it.
KINDS = {
    "SPACE": r"\p{White_Space}",
    "EMOJI_JOINER": r"\u200D",
    "EMOJI_TAG": r"\U000E0020-\U000E007F",
    "INVISIBLE": r"\p{Default_Ignorable_Code_Point}\u0640\u07FA",  # and tatweel, which stretches
    "SKIN_TONE": r"\p{Emoji_Modifier}",
    "FLAG_LETTER": r"\p{Regional_Indicator}",
    "KEYCAP": r"\u20E3",
    "EMOJI": r"\p{Extended_Pictographic}--[©®]",
    "DIGIT": r"\p{Nd}",
    "STACKER": r"\p{InSC=Invisible_Stacker}",
    "LEADING_VOWEL": r"\p{Logical_Order_Exception}",
    "MARK": r"\p{M}[\p{InSC=Vowel_Dependent}&&\p{lb=SA}]",
    "KANA": r"\p{L}&&[\p{scx=Hiragana}\p{scx=Katakana}]--\p{scx=Han}",
    "UNSPACED": r"[\p{L}\p{Nl}]&&[\p{Ideographic}\p{Han}\p{lb=SA}\p{Yi}\p{Javanese}\p{Balinese}]",
    "LETTER": r"\p{L}\p{N}",
    "OTHER": r"\p{Any}",
}

# Where folding departs from NFKC_Casefold.
RESPELLINGS = {
    **dict.fromkeys("\u2018\u2019\u02bc\u00b4\u2032\u05f3", "'"),  # all typed for an apostrophe
    **dict.fromkeys("™℠🅪🅫🅬", " "),  # their letters would join the name before them
    "\u066b": ".",  # the Arabic decimal separator
    "\u066c": ",",  # the Arabic thousands separator
}

# Where composition departs from NFC.
EXTRA_COMPOSITIONS = {
    "i\u0307": "i",  # what case folding makes of the Turkish capital
    "\u0e4d\u0e32": "\u0e33",  # the Thai and Lao vowel am, which NFKC would leave in two
    "\u0ecd\u0eb2": "\u0eb3",
}


class Properties(NamedTuple):
    kind: str
    combining_class: int
    composes: int
    fold_length: int
    fold: int


def members(character_set: str) -> list[str]:
    return list(regex.findall(f"(?V1)[{character_set}]", CHARACTERS))


def fold_case(text: str) -> str:
    """Full case folding, but for the iota subscript, which must first be sorted as a mark."""
    flags = regex.UNICODE | regex.IGNORECASE | regex.FULLCASE
    parts = (regex._regex.fold_case(flags, part) for part in text.split(IOTA_SUBSCRIPT))
    return IOTA_SUBSCRIPT.join(parts).replace("I", "i")  # regex leaves I to match Turkish too


def fold(character: str) -> str:
    """The decomposed form of a character. Hangul syllables stay whole, as nothing reorders them."""
    if "\uac00" <= character <= "\ud7a3":
        return character
    text = RESPELLINGS.get(character, character)
    for _ in range(2):
        text = fold_case(ucd.normalize("NFKD", text))
    text = "".join(RESPELLINGS.get(part, part) for part in text)
    # Without spaces, three and a half would start with 31, and a list's number join its item.
    is_set_apart = ucd.decomposition(character).startswith(("<fraction>", "<circle>"))
    return f" {text} " if is_set_apart and ucd.category(character) == "No" else text


def compositions() -> dict[str, str]:
    pairs = dict(EXTRA_COMPOSITIONS)
    for character in CHARACTERS:
        parts = ucd.decomposition(character).split()
        if len(parts) == 2 and ucd.normalize("NFC", character) == character and "<" not in parts[0]:
            pairs["".join(chr(int(part, 16)) for part in parts)] = character
    return pairs


def describe_all(pairs: Iterable[str]) -> tuple[list[Properties], str]:
    """The properties of every character, and the text that their longer folds point into."""
    kinds = {c: kind for kind in reversed(KINDS) for c in members(KINDS[kind])}
    seconds = {pair[1] for pair in pairs} | set(members(r"\p{hst=V}\p{hst=T}"))
    folds = {c: text for c in CHARACTERS if kinds[c] != "INVISIBLE" and (text := fold(c)) != c}
    expansions = ""
    for text in sorted(folds.values(), key=len, reverse=True):
        if len(text) > 1 and text not in expansions:
            expansions += text

    def describe(c: str) -> Properties:
        if c not in folds:
            return Properties(kinds[c], ucd.combining(c), int(c in seconds), 0, 0)
        text = folds[c]
        where = expansions.index(text) if len(text) > 1 else ord(text) - ord(c)
        return Properties("SPACE" if kinds[c] == "SPACE" else "OTHER", 0, 0, len(text), where)

    return [describe(c) for c in CHARACTERS], expansions


def deduplicate(items: Iterable[Item]) -> tuple[list[int], list[Item]]:
    """The place of each item among the distinct items, and those."""
    places: dict[Item, int] = {}
    return [places.setdefault(item, len(places)) for item in items], list(places)


def share_blocks(values: Sequence[int], bits: int) -> tuple[list[int], list[int]]:
    """One level of a trie: the number of each block, and the distinct blocks end to end."""
    size = 1 << bits
    index, blocks = deduplicate(tuple(values[i : i + size]) for i in range(0, len(values), size))
    return index, [value for block in blocks for value in block]


def c_array(declaration: str, items: Iterable[object]) -> str:
    lines = textwrap.wrap(" ".join(f"{item}," for item in items), 120)
    body = "\n".join(line.replace(" ", "") for line in lines)
    return f"static const {declaration}[] = {{\n{body}\n}};\n"


def c_struct(fields: Iterable[object]) -> str:
    return "{" + ",".join(map(str, fields)) + "}"


def source() -> str:
    if members(r"\p{Cn}") != [c for c in CHARACTERS if ucd.category(c) == "Cn"]:
        sys.exit("regex and unicodedata2 follow different versions of Unicode")
    pairs = compositions()
    properties, expansions = describe_all(pairs)
    numbers, distinct = deduplicate(properties)
    leaf_numbers, leaves = share_blocks(numbers, LEAF_BITS)
    root, branches = share_blocks(leaf_numbers, BRANCH_BITS)
    return "\n".join(
        [
            f"/* Written by tools/unicode/update.sh from the Unicode Character Database "
            f"{ucd.unidata_version}.\n * The data is copyright Unicode, Inc., under the Unicode "
            f"License v3: https://www.unicode.org/license.txt */\n",
            f"enum {{ LEAF_BITS = {LEAF_BITS}, BRANCH_BITS = {BRANCH_BITS} }};\n",
            c_array("uint8_t ROOT", root),
            c_array("uint16_t BRANCHES", branches),
            c_array("uint16_t LEAVES", leaves),
            c_array("Properties PROPERTIES", map(c_struct, distinct)),
            c_array("uint32_t EXPANSIONS", map(ord, expansions)),
            c_array(
                "Composition COMPOSITIONS",
                (c_struct(map(ord, pair + pairs[pair])) for pair in sorted(pairs)),
            ),
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.parse_args().output.write_text(source())


if __name__ == "__main__":
    main()
