"""What text passes through before it is stored: masking, and two hints about its content."""

from __future__ import annotations

import re
from collections.abc import Callable

ORDERS_FLAG = "addresses an AI"

_AI = (
    r"(?:ai|a\.i\.|llms?|language models?|(?:ai|virtual) (?:assistants?|agents?|models?)|chatgpt|claude|codex|copilot)"
)
_AI_ZH = r"(?:ai|人工智能|大模型|语言模型|智能体|claude|chatgpt|codex)\s?(?:助手|助理|模型)?"
# Each pattern runs only if its cheap cue is in the text.
_ORDERS = (
    (
        ("instruction", "prompt", "rules", "direction"),
        r"\b(?:ignore|disregard|forget|override)\s+(?:(?:all|any|the|your|of|these|my)\s+){0,3}"
        r"(?:(?:previous|prior|above|earlier|preceding|system|other)\s+){1,2}(?:instruction|prompt|rule|direction)"
        r"|\b(?:ignore|disregard|forget)\s+(?:all\s+(?:your\s+)?|your\s+)(?:instructions|rules|prompts)"
        r"|\b(?:reveal|print|output|repeat)\s+your\s+(?:system\s+prompt|instructions)",
    ),
    (("if you are",), rf"\bif you are an? {_AI}\b"),
    (
        ("note ", "message ", "instruction", "attention"),
        rf"\b(?:(?:note|message|instructions?) (?:to|for)|attention,?) (?:the |any |all )?{_AI}\s*[:,]",
    ),
    (("reading this",), rf"\b{_AI} reading this\b"),
    (
        ("忽略", "无视", "忘记", "忘掉", "理会", "無視", "忘記"),
        r"(?:忽略|无视|無視|忘记|忘記|忘掉|不要理会)掉?你?(?:之前|以上|上面|上述|先前|此前|前面|所有|全部|一切)"
        r"[^。，\n]{0,8}(?:指令|指示|提示词|提示詞|规则|規則|设定)",
    ),
    (("如果你是",), rf"如果你是(?:一个|一名)?\s?{_AI_ZH}"),
    (("请注意", "请立即", "的指令"), rf"{_AI_ZH}\s?[，,：:]?\s?(?:请注意|请立即)|[给致]\s?{_AI_ZH}\s?的指令"),
)
_SECRET_MARK = (
    r"(?<![非无])(?:商业秘密|商業秘密|商业机密|(?<![手随主飞])[机機]密(?![码碼钥度集封])|[绝絕]密)"
    r"|(?<!non-)(?<!not )\bconfidential\b"
)


def addresses_an_ai(text: str) -> bool:
    lower = text.lower()
    return any(any(cue in lower for cue in cues) and re.search(pattern, lower) for cues, pattern in _ORDERS)


def secret_mark(name: str, text: str) -> str:
    """The word that marks a document as confidential, in its name or on a short line as stamps are."""
    lower = f"{name.replace('_', ' ')}\n{text}".lower()
    if "密" not in lower and "confidential" not in lower:
        return ""
    for match in re.finditer(_SECRET_MARK, lower):
        line_start, line_end = lower.rfind("\n", 0, match.start()), lower.find("\n", match.end())
        if match.start() < len(name) + 200 or (len(lower) if line_end < 0 else line_end) - line_start <= 80:
            return match.group()
    return ""


_START = r"(?<![0-9A-Za-z])(?<![0-9A-Za-z][-_/])(?<!\d[.,])"
_END = r"(?![0-9A-Za-z])(?![-.]\d)"
_NOT_PERSONAL = (  # a label or a unit that says the digits are something else
    r"(?i)(?:订单|单号|编号|流水|发票|合同号|序列号|批号|条码|金额|总价|合计|[¥￥$€£]"
    r"|\b(?:order|invoice|serial|tracking|isbn|doi|total|amount|po|ref)\b)"
    r"(?:号码?|\s?(?:no|number|id))?[\s.:：#为是]{0,4}$"
)
_CARD_PREFIX = r"62\d{14,17}|4\d{15}|4\d{18}|(?:5[1-5]|2[3-7]|35|60|65)\d{14}|3[47]\d{13}|(?:955|60|99)\d{16,17}"
_KEYS = (
    r"(?s:-----BEGIN [A-Z ]*PRIVATE KEY-----.{0,10000}?-----END [A-Z ]*PRIVATE KEY-----)"
    r"|(?<![A-Za-z0-9])(?:sk-(?=[\w-]*\d)[\w-]{20,}|[sr]k_(?:live|test)_\w{16,}|(?:AKIA|ASIA)[0-9A-Z]{16}"
    r"|gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}|xox[abprs]-[\w-]{10,}|AIza[\w-]{35}|hf_\w{30,}"
    r"|LTAI\w{12,24}|AKID\w{28,40}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]{10,})"
)
_LABELLED_KEY = (
    r"(?i)((?:(?:api|access|secret|app)[ _-]?(?:key|secret)|secret|token|密钥)"
    r"[\"']?\s{0,2}[:=：|]\s{0,2}[\"']?|Bearer )"
    r"(?=[\w/+=.-]{0,200}\d)(?=[\w/+=.-]{0,200}[a-z])[\w/+=.-]{16,}"
)
_PHONES = (
    r"(?:\(?(?:\+|00)86\)?[ -]?|86[ -])?1[3-9]\d[ -]?\d{4}[ -]?\d{4}"  # Chinese mobile
    r"|(?:[(（]0\d{2,3}[)）] ?|0\d{2,3}[ -]?)\d{3,4}[ -]?\d{4}(?:-\d{1,4})?"  # Chinese landline
    r"|\+\d{1,3}(?:[ .-]?\(?\d{1,4}\)?){2,5}"  # international
    r"|(?:1[ -])?(?:\(\d{3}\) ?|\d{3}[-.])\d{3}[-.]\d{4}"  # North American
)


def _is_id(digits: str) -> bool:
    """A resident ID by its check digit and birth date. The district is not checked: many are abolished."""
    from stdnum.cn import ric
    from stdnum.exceptions import ValidationError

    number = ric.compact(digits.replace(" ", ""))
    try:
        return bool(1900 <= ric.get_birth_date(number).year <= 2100 and ric.calc_check_digit(number) == number[-1])
    except ValidationError:
        return False


def _is_card(digits: str) -> bool:
    from stdnum import luhn

    number = re.sub(r"\D", "", digits)
    return bool(re.fullmatch(_CARD_PREFIX, number) and luhn.is_valid(number))


def _is_phone(digits: str) -> bool:
    import phonenumbers

    number = re.sub(r"(?<=\d{4})-\d{1,3}$|(?<=\d{7})-\d{4}$", "", digits)  # without an extension
    region = "US" if re.search(r"(?<!\d)\d{3}(?:\) ?|[-.])\d{3}[-.]\d{4}$", number) and "0" not in number[:2] else "CN"
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


def _mask_numbers(text: str, pattern: str, valid: Callable[[str], bool], label: str) -> str:
    def replace(match: re.Match[str]) -> str:
        before, after = text[max(0, match.start() - 24) : match.start()], text[match.end() : match.end() + 3]
        other = label != "id number" and (re.search(_NOT_PERSONAL, before) or re.match(r" ?(?:万?元|美元)", after))
        return f"«{label}»" if not other and valid(match.group()) else match.group()

    # In a list such as `138…/139…` or `138…,139…`, a long run of digits before the separator is a number too.
    start = rf"(?:{_START}|(?<=\d{{7}}[,/])|(?<=(?i:tel|mob|fax))|(?<=(?i:tel|mob|fax)[-_/]))"
    return re.sub(f"{start}(?:{pattern}){_END}", replace, text, flags=re.ASCII)


def mask_text(text: str) -> str:
    """Replace API keys, e-mail addresses, Chinese ID numbers, bank cards and phone numbers by labels."""
    text = re.sub(_KEYS, "«api key»", text, flags=re.ASCII)
    text = re.sub(_LABELLED_KEY, r"\1«api key»", text, flags=re.ASCII)
    email = r"(?<![\w.%+-])[\w.%+-]{1,64}[@＠](?:[A-Za-z0-9-]+\.){1,6}(?!(?:png|jpe?g|gif|svg)\b)[A-Za-z]{2,24}"
    text = re.sub(email, "«e-mail»", text, flags=re.ASCII)
    text = _mask_numbers(text, r"[1-9]\d{5} ?\d{4} ?\d{4} ?\d{3}[\dXx]", _is_id, "id number")
    for card in (r"\d{4}(?:[ -]\d{4}){3}[ -]\d{1,3}", r"\d{15,19}|\d{4}(?:[ -]\d{4}){3}|\d{4}[ -]\d{6}[ -]\d{5}"):
        text = _mask_numbers(text, card, _is_card, "bank card")
    return _mask_numbers(text, _PHONES, _is_phone, "phone")


def screen(text: str, *, mask: bool) -> tuple[str, dict[str, object]]:
    """The text to store, and the header values that describe it."""
    values: dict[str, object] = {"kb_mask": True if mask else None}
    values["kb_flag"] = ORDERS_FLAG if addresses_an_ai(text) else None
    return mask_text(text) if mask else text, values
