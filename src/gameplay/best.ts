/** All the items that share the highest rating, in their order. */
export function best<Item>(items: readonly Item[], rate: (item: Item) => number): Item[] {
  const ratings = items.map(rate);
  const highest = Math.max(...ratings);
  return items.filter((_, i) => ratings[i] === highest);
}
