"""Finds warp reductions whose result is lost:  cuobjdump -sass FILE | lost_reductions.py

For sm_90, ptxas up to CUDA 12.4 puts a reduction that belongs in the upper half of a pair of
registers into the lower half. That shows as a register that is overwritten before it is read.
It exits 1 if there is such a reduction, and 2 if there is no reduction at all.
"""

import re
import sys
from collections.abc import Iterable

INSTRUCTION = re.compile(r"\s+/\*[0-9a-f]+\*/\s+(.*?)\s*;")
JUMP = re.compile(r"\b(BRA|CALL|RET|EXIT)\b")
WRITES_NO_REGISTER = ("ST", "RED", "ISETP", "FSETP")


def read_kernels(lines: Iterable[str]) -> list[tuple[str, list[str]]]:
    kernels: list[tuple[str, list[str]]] = []
    for line in lines:
        if "Function :" in line:
            kernels.append((line.split()[-1], []))
        elif found := INSTRUCTION.match(line):
            kernels[-1][1].append(found[1].replace(".reuse", ""))
    return kernels


def is_overwritten_unread(register: int, later: list[str]) -> bool:
    for instruction in later:
        if JUMP.search(instruction):
            return False
        is_conditional = instruction.startswith("@")
        name, _, operands = re.sub(r"^@\S+ ", "", instruction).partition(" ")
        written, _, read = operands.partition(", ")
        if name.startswith(WRITES_NO_REGISTER):
            written, read = "", operands
        # A wide operand is named by the first of its registers.
        width = 4 if ".128" in instruction else 2 if re.search(r"\.64|WIDE", instruction) else 1
        firsts = [int(number) for number in re.findall(r"\bR(\d+)", read)]
        if register in firsts or register // width * width in firsts:
            return False
        if written == f"R{register}" and not is_conditional:
            return True
    return False


def is_lost(reduction: str, later: list[str]) -> bool:
    """A reduction writes a uniform register, which is then copied to an ordinary one."""
    uniform = reduction.split()[1].rstrip(",")
    copy = re.compile(rf"(?:IMAD\.U32|MOV) R(\d+), (?:RZ, RZ, )?{uniform}$")
    for place, instruction in enumerate(later):
        if found := copy.match(instruction):
            return is_overwritten_unread(int(found[1]), later[place + 1 :])
        if re.search(rf"\b{uniform}\b", instruction):
            return False
    return False


def main() -> int:
    reductions = 0
    lost = 0
    for name, code in read_kernels(sys.stdin):
        for place, instruction in enumerate(code):
            if not instruction.startswith("REDUX"):
                continue
            reductions += 1
            if is_lost(instruction, code[place + 1 :]):
                lost += 1
                print(f"{name} loses the result of {instruction}")
    print(f"{lost} of {reductions} warp reductions are lost.")
    return 1 if lost else 0 if reductions else 2


if __name__ == "__main__":
    sys.exit(main())
