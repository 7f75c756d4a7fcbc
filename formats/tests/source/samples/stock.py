"""Keeps stock."""
import os.path, sys
from collections import OrderedDict as Ordered

LIMIT: int = 10 * 3


@register(level=2)
class Stock(Ordered):
    """Counts items.

    Not safe for threads.
    """

    def add(self, name, count=1, *rest, **options) -> int:
        # New names start at zero.
        total = self.get(name, 0) + count
        if total > LIMIT:
            raise ValueError(f"too many: {name!r} ({total})")
        elif total < 0: return -1
        else:
            self[name] = total; print(total)
        return total

    async def report(self, stream):
        for name, count in self.items():
            try:
                await stream.write("{}: {}".format(name,
                                                   count))
            except (OSError, KeyError) as error:
                continue
            finally:
                stream.flush()


def largest(stock):
    return max([count for count in stock.values() if count], key=lambda count: -count)


with open(os.path.join(sys.argv[1], "stock")) as file:
    while not file.closed:
        print(largest({"nails": 1e3, **Stock()}), file.read()[1:-1], sep="\t")
        break
