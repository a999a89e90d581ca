"""Save a labelled corpus in every format, through other people's writers where there is one."""

import gzip
from pathlib import Path

import pandas as pd

NAMES = ["csv", "tsv", "jsonl", "json", "parquet", "xlsx", "arff", "ft.txt", "csv.gz", "tsv.gz", "jsonl.gz", "json.gz"]


def arff_quoted(text):
    for plain, escaped in (("\\", "\\\\"), ("'", "\\'"), ("\n", "\\n"), ("\r", "\\r")):
        text = text.replace(plain, escaped)
    return f"'{text}'"


def save(path, texts, labels):
    path = Path(path)
    frame = pd.DataFrame({"text": texts, "label": labels}, dtype=object)
    match path.suffix:
        case ".gz":
            path.write_bytes(gzip.compress(save(path.with_suffix(""), texts, labels).read_bytes(), 1))
        case ".csv" | ".tsv":
            frame.to_csv(path, sep="," if path.suffix == ".csv" else "\t", index=False, lineterminator="\r\n")
        case ".json" | ".jsonl":
            frame.to_json(path, orient="records", lines=path.suffix == ".jsonl", force_ascii=False)
        case ".parquet":
            frame.to_parquet(path, row_group_size=1000)
        case ".xlsx":
            frame.to_excel(path, index=False)
        case ".arff":
            classes = ",".join(map(arff_quoted, sorted(set(labels))))
            head = f"@relation r\n@attribute words string\n@attribute @@class@@ {{{classes}}}\n@data\n"
            rows = (f"{arff_quoted(text)},{arff_quoted(label)}\n" for text, label in zip(texts, labels, strict=True))
            path.write_bytes((head + "".join(rows)).encode())
        case ".txt":
            rows = (f"__label__{label} {' '.join(text.split())}\n" for text, label in zip(texts, labels, strict=True))
            path.write_bytes("".join(rows).encode())
    return path
