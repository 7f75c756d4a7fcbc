/* A ring buffer. */
#include <stdio.h>
#define CAPACITY 16
#define NEXT(index) (((index) + 1) % CAPACITY)

typedef unsigned long count_type;
enum outcome { DONE, FULL = 4, EMPTY };

struct queue {
    int items[CAPACITY];
    count_type head, tail;
};

static const char *labels[] = {"done (", "full", "empty"};
static enum outcome push(struct queue *queue, int item);

static enum outcome push(struct queue *queue, int item)
{
    if (NEXT(queue->tail) == queue->head) {
        return FULL;
    } else {
        queue->items[queue->tail] = item; // The slot is free.
    }
    queue->tail = NEXT(queue->tail);
    return DONE;
}

int main(void)
{
    struct queue queue = {.head = 0, .tail = 0};
    int total = 0, limit = 2 * CAPACITY;
#ifdef VERBOSE
    puts("start");
#else
    total = -1;
#endif
    for (int step = 0; step < limit; step++) {
        switch (push(&queue, step > 3 ? step : -step)) {
        case FULL:
            printf("%s %c\n", labels[1], '}');
            break;
        default:
            total += (int)sizeof queue;
        }
    }
    do total--; while (total > 100);
    return total;
}
