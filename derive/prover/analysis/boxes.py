def by_boxes(region, goal):
    yield from ()


by_pieces = by_boxes
