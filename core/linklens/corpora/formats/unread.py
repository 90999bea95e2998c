"""Formats of the field that are recognised, so that they can be refused by name."""

import re

_TO_TSV = "Export it as WebAnno TSV 3.3."
_TO_CONLL = "Convert it to CoNLL-2012, CoNLL-U or JSON Lines."
_XML = r"\A\s*<(?s:.*?)"
_JSON = r"\A\s*[\[{](?s:.*?)"
_FORMATS = (
    ("UIMA's CAS XMI", rf"{_XML}xmi:XMI", _TO_TSV),
    ("UIMA's CAS JSON", rf'{_JSON}"(?:%TYPES|%FEATURE_STRUCTURES|_referenced_fss)"', _TO_TSV),
    ("an INCEpTION project", rf'{_JSON}"source_documents"', "Export its documents as WebAnno TSV 3.3."),
    ("WebAnno TSV 1 or 2", r"\A\s*# ?(?:de\.tudarmstadt\.ukp|webanno\.custom)\.\S+ \|", _TO_TSV),
    ("MMAX2", rf"{_XML}<(?:markables|mmax_project)\b|<!DOCTYPE words\b", _TO_CONLL),
    ("the SGML of MUC or OntoNotes", rf"{_XML}<COREF ID=", _TO_CONLL),
    ("CoreNLP's XML", rf"{_XML}<root>\s*<document>", "Run it with -outputFormat conll."),
    ("CoreNLP's JSON", r'\A\s*\{\s*(?:"docId".*\s*)?"sentences": ?\[\s*\{\s*"index"', _TO_CONLL),
    ("Stanza's JSON", r'\A\s*\[\s*\[\s*\{\s*"id":', 'Write it as CoNLL-U, with "{:C}".format(doc).'),
    ("Label Studio's JSON", rf'{_JSON}"from_name"', _TO_CONLL),
    ("Prodigy's JSON", rf'{_JSON}"(?:head_span|_input_hash)"', _TO_CONLL),
    ("doccano's JSON", rf'{_JSON}"start_offset"', _TO_CONLL),
    ("NAF or KAF", rf"{_XML}<[NK]AF\b", _TO_CONLL),
    ("WebLicht's TCF", rf"{_XML}<(?:\w+:)?D-Spin\b", _TO_CONLL),
    ("GATE's XML", rf"{_XML}<GateDocument\b", _TO_CONLL),
    ("Glozz", rf"{_XML}<annotations>(?s:.*?)<characterisation>", _TO_CONLL),
    ("ACE's APF", rf"{_XML}<source_file\b", _TO_CONLL),
    ("SACR", r'\{[\w-]+:\w+="[^"\n]*"[ ,]', _TO_CONLL),
    ("LitBank's TSV", r"\AMENTION\tT\d+\t\d+\t", "Give its CoNLL or brat file, or the name litbank."),
    ("BookNLP's table", r"\A(?:COREF\tstart_token|paragraph_ID\tsentence_ID)\t", _TO_CONLL),
    ("CaboCha or the NAIST Text Corpus", r"(?m)^\* \d+ -?\d+[DPAI]\b.*\n(?!\+ )", _TO_CONLL),
)
_LOOKED_AT = 20_000


def unread_format(text: str) -> str:
    """What it is and what to do, or nothing."""
    opening = text[:_LOOKED_AT]
    found = ((name, advice) for name, pattern, advice in _FORMATS if re.search(pattern, opening))
    return next((f"this is {name}, which Linklens does not read. {advice}" for name, advice in found), "")
