#!/usr/bin/env python3
"""Writes a generated program or configuration with one fault into the current folder.

Each part uses earlier ones, so that little can go alone, and the fault lies amid ordinary code.
"""

import argparse
import json
import random
from collections.abc import Sequence
from pathlib import Path

from inputs import Files, Kind, below, write

WORDS = ["amount", "budget", "credit", "margin", "offset", "rating", "volume", "weight"]


def pick(dice: random.Random, choices: Sequence[str]) -> str:
    return choices[below(dice, len(choices))]


def formula(dice: random.Random, terms: Sequence[str], depth: int = 2) -> str:
    """An expression in whole numbers that reads alike in C++, JavaScript and Rust."""
    if depth == 0:
        return pick(dice, [*terms, str(1 + below(dice, 99))])
    left, right = (formula(dice, terms, below(dice, depth)) for _ in range(2))
    return f"({left} {pick(dice, '+-&|^')} {right})"


def ledger(parts: int, dice: random.Random) -> Files:
    """JavaScript in which one method runs before a constant that it reads has its value."""
    odd = parts // 2 + below(dice, parts // 2)
    text = '"use strict";\n\nfunction rate0(amount) {\n  return amount % 7;\n}\n'
    for n in range(1, parts + 1):
        field, terms = pick(dice, WORDS), ["entry.value", "limit", f"BASE{n}"]
        late = " + settings.fee" if n == odd else ""
        text += f"""
const BASE{n} = {below(dice, 900)};

class Account{n} {{
  constructor({field}) {{
    this.entries = [{{ value: {field}, note: "opening ({n})" }}, {{ value: {below(dice, 50)} }}];
  }}

  // Sums the entries that exceed the limit.
  balance(limit = {below(dice, 9)}) {{
    let total = 0;
    for (const entry of this.entries.filter((each) => each.value > limit)) {{
      if ({formula(dice, terms)} !== {-1000 - n}) {{
        total += rate{below(dice, n)}({formula(dice, terms)}){late};
      }} else {{
        console.log(`skipped ${{entry.note}}`);
      }}
    }}
    return total;
  }}
}}

function rate{n}(amount) {{
  const account = new Account{n}({formula(dice, ["amount"])} & 63);
  return account.balance(-1) % {2 + below(dice, 97)};
}}
"""
    rates = ", ".join(f"rate{n}" for n in range(1, parts + 1))
    text += f"\nconst report = [{rates}].map((rate, index) => rate(index));\n"
    return {
        "ledger.js": text
        + "const settings = { fee: 3 };\nconsole.log(report, settings);\n"
    }


def inventory(parts: int, dice: random.Random) -> Files:
    """Rust in which one method changes a vector while it holds a reference into it."""
    odd = below(dice, parts)
    text = "pub trait Stock {\n    fn level(&mut self, demand: i64) -> i64;\n}\n"
    text += "\npub fn order0(demand: i64) -> i64 {\n    demand % 7\n}\n"
    for n in range(1, parts + 1):
        field = pick(dice, WORDS)
        terms = ["demand", f"self.{field}", f"RESERVE{n}"]
        first = "&self.batches[0]" if n == odd + 1 else "&self.batches[0].clone()"
        text += f"""
const RESERVE{n}: i64 = {below(dice, 900)};

#[derive(Debug, Default)]
pub struct Shelf{n} {{
    {field}: i64,
    batches: Vec<i64>,
    label: Option<String>,
}}

impl Stock for Shelf{n} {{
    /// What is left after the demand.
    fn level(&mut self, demand: i64) -> i64 {{
        let oldest = {first};
        match &self.label {{
            Some(label) if label.len() > {below(dice, 9)} => println!("{{label}} ({n})"),
            _ if demand > {formula(dice, terms)} => self.batches.push({formula(dice, terms)}),
            _ => self.{field} += order{below(dice, n)}({formula(dice, terms)}),
        }}
        self.batches.iter().map(|batch| batch - oldest).sum::<i64>() + {formula(dice, terms)}
    }}
}}

pub fn order{n}(demand: i64) -> i64 {{
    let mut shelf = Shelf{n} {{ batches: vec![demand, {below(dice, 50)}], ..Default::default() }};
    shelf.level({formula(dice, ["demand"])})
}}
"""
    return {"inventory.rs": text}


def pipeline(parts: int, dice: random.Random) -> Files:
    """C++ in which a template deletes an object whose class lacks a virtual destructor."""
    odd = below(dice, parts)
    text = """namespace util {
template <typename Object> class Owner {
public:
    explicit Owner(Object *object) : object_(object) {}
    ~Owner() { delete object_; }
    Object *operator->() const { return object_; }

private:
    Object *object_;
};
} // namespace util

long run0(long input) { return input % 7; }
"""
    for n in range(1, parts + 1):
        field = pick(dice, WORDS)
        terms = ["input", f"{field}_", "Width"]
        destructor = "" if n == odd + 1 else f"    virtual ~Stage{n}() = default;\n"
        text += f"""
namespace stages {{
struct Stage{n} {{
{destructor}    virtual long apply(long input) const = 0;
}};

// Passes its input on to an earlier stage.
template <typename Number, int Width = {1 + below(dice, 9)}> class Filter{n} : public Stage{n} {{
public:
    using Value = Number;
    explicit Filter{n}(Value {field}) : {field}_({field}) {{}}
    long apply(long input) const override {{
        Value total = {formula(dice, terms)};
        for (int step = 0; step < Width; ++step) {{
            total += step > {below(dice, 5)} ? run{below(dice, n)}(total) : {formula(dice, terms)};
        }}
        return total;
    }}

private:
    Value {field}_;
}};
}} // namespace stages

long run{n}(long input) {{
    util::Owner<stages::Stage{n}> stage(new stages::Filter{n}<long>({formula(dice, ["input"])}));
    return stage->apply({formula(dice, ["input"])});
}}
"""
    return {"pipeline.cpp": text}


def offices(parts: int, dice: random.Random) -> Files:
    """YAML in which the code of one country, NO, is read as a truth value."""
    odd = below(dice, parts)
    regions = "regions:\n"
    teams = "teams:\n"
    for n in range(parts):
        country = "NO" if n == odd else pick(dice, ["CH", "DE", "FR", "SE"])
        regions += f"""  region{n}: &region{n}
    address:
      country: {country}
      street: "{below(dice, 200)} Main Street [rear"
    limits: {{{pick(dice, WORDS)}: {below(dice, 900)}, open: true}}
"""
        teams += f"""  # Team {n} of {parts}.
  - name: team {pick(dice, WORDS)} {n}
    office: *region{(n * 7 + 3) % parts}
    members:
      - {{id: {below(dice, 9000)}, roles: [{pick(dice, WORDS)}, {pick(dice, WORDS)}]}}
      - id: {below(dice, 9000)}
        note: |
          Looks after the {pick(dice, WORDS)}
          and the {pick(dice, WORDS)}.
"""
    return {"offices.yaml": regions + teams}


def orders(count: int, dice: random.Random) -> Files:
    """JSON on one line, without a fault."""
    rows = [
        {
            "id": n,
            "note": f"{pick(dice, WORDS)}, {pick(dice, WORDS)} [{n}",
            "items": [{pick(dice, WORDS): below(dice, 900)} for _ in range(3)],
        }
        for n in range(count)
    ]
    return {"orders.json": json.dumps({"orders": rows}, separators=(",", ":"))}


KINDS: dict[str, Kind] = {
    kind.__name__: kind for kind in (ledger, inventory, pipeline, offices, orders)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kind", choices=KINDS)
    parser.add_argument("size", type=int, help="how many parts it has")
    options = parser.parse_args()
    write(KINDS[options.kind], options.size, Path())
