"""The paper's figures: R-1 / R-2 / R-SU4 from its Tables 2 to 5, its Table 1, and its BERTScores."""

ROUGE = {
    "DUC-04": {
        "TextRank": "33.16 / 6.13 / 10.16",
        "LexRank": "34.44 / 7.11 / 11.19",
        "centroid": "35.49 / 7.80 / 12.02",
        "Pointer-Gen": "31.43 / 6.03 / 10.01",
        "PG-MMR": "36.88 / 8.73 / 12.64",
        "PG-BRNN": "29.47 / 6.77 / 7.56",
        "Hi-MAP": "35.78 / 8.90 / 11.43",
        "sequential": "34.74 / 8.08 / 12.06",
        "reciprocal": "35.24 / 8.61 / 12.49",
        "oracle": "36.27 / 8.93 / 13.04",
    },
    "TAC-11": {
        "KL-Sum": "31.23 / 7.07 / 10.56",
        "LexRank": "33.10 / 7.50 / 11.13",
        "Pointer-Gen": "31.44 / 6.40 / 10.20",
        "PG-MMR": "37.17 / 10.92 / 14.04",
        "sequential": "36.11 / 9.52 / 13.07",
        "reciprocal": "37.43 / 10.71 / 13.94",
        "oracle": "38.01 / 11.11 / 14.61",
    },
    "WCEP": {
        "lead": "27.6 / 9.1",
        "random": "18.1 / 3.0",
        "TextRank": "34.1 / 13.1",
        "centroid": "34.1 / 13.3",
        "submodular": "34.4 / 13.1",
        "TSR": "35.3 / 13.7",
        "BertReg": "35.0 / 13.5",
        "reciprocal": "43.3 / 21.9 / 22.1",
        "sequential": "45.4 / 23.2 / 23.5",
        "hard alignment": "44.7 / 22.4 / 22.6",
        "no companion heads": "45.8 / 23.5 / 23.8",
        "no endorsement selection": "43.6 / 23.0 / 22.9",
        "no abstractor": "28.3 / 9.3 / 10.9",
    },
}
# Words in a synopsis, segments for an article and a synopsis, tokens in a segment, % of tokens with 1 and with 2 votes.
ENDORSEMENT = {
    "WCEP": (61, 4.9, 14.2, 12.6, 5.6),
    "DUC-04": (58, 6.1, 11.7, 9.7, 2.3),
    "TAC-11": (60, 6.7, 11.8, 14.5, 4.1),
}
BERTSCORE = {"sequential": 29.89, "reciprocal": 30.14, "a reference": 35.08}
