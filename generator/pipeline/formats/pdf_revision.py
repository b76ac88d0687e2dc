"""Changing a PDF by adding to its end, which the standard calls an incremental update.

pypdf's writer would first parse and copy every object, which takes half as long as printing them.
"""

import io

from pypdf.generic import (
    ArrayObject,
    DictionaryObject,
    IndirectObject,
    NameObject,
    NumberObject,
    PdfObject,
)

from generator.pipeline.file_marks import read_pdf


class Revision:
    def __init__(self, pdf: bytes) -> None:
        self.reader = read_pdf(pdf)
        self._original = pdf
        self._size = int(self.reader.trailer.raw_get("/Size"))  # the first unused number
        self._objects: dict[int, PdfObject] = {}  # the new and the changed, by number
        self._copies: dict[IndirectObject, IndirectObject] = {}

    def keep(self, changed: PdfObject) -> None:
        """Write one of the reader's objects again, as it is when `written` is called."""
        assert changed.indirect_reference
        self._objects[changed.indirect_reference.idnum] = changed

    def add(self, new: PdfObject) -> IndirectObject:
        reference = IndirectObject(self._size, 0, self.reader)
        self._objects[self._size] = new
        self._size += 1
        return reference

    def adopt(self, foreign: PdfObject) -> PdfObject:
        """Take over a part of another PDF, with all that it refers to. That PDF is spoiled."""
        if isinstance(foreign, IndirectObject):
            if foreign not in self._copies:
                target = foreign.get_object()
                assert target is not None
                self._copies[foreign] = self.add(target)
                self.adopt(target)
            return self._copies[foreign]
        if isinstance(foreign, DictionaryObject):
            foreign.update({key: self.adopt(value) for key, value in foreign.items()})
        elif isinstance(foreign, ArrayObject):
            foreign[:] = map(self.adopt, foreign)
        return foreign

    def written(self) -> bytes:
        file = io.BytesIO()
        file.write(self._original + b"\n")
        table = [b"xref\n0 1\n0000000000 65535 f \n"]
        for number, each in sorted(self._objects.items()):
            table.append(b"%d 1\n%010d 00000 n \n" % (number, file.tell()))
            file.write(b"%d 0 obj\n" % number)
            each.write_to_stream(file)
            file.write(b"\nendobj\n")

        previous_table = int(self._original.rpartition(b"startxref")[2].split()[0])
        trailer = DictionaryObject(self.reader.trailer)
        trailer[NameObject("/Size")] = NumberObject(self._size)
        trailer[NameObject("/Prev")] = NumberObject(previous_table)
        table_start = file.tell()
        file.write(b"".join(table) + b"trailer\n")
        trailer.write_to_stream(file)
        file.write(b"\nstartxref\n%d\n%%%%EOF\n" % table_start)
        return file.getvalue()
