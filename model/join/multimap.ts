import { NO_ITEMS } from '../objects/fields';

/** Past this many values a key switches from an array, which is small, to a set, which removes in constant time. */
const ARRAY_LIMIT = 16;

export class Multimap<T> {
  private readonly values = new Map<string, T[] | Set<T>>();

  add(key: string, value: T): void {
    const known = this.values.get(key);
    if (known instanceof Set) known.add(value);
    else if (known && known.length >= ARRAY_LIMIT) this.values.set(key, new Set(known).add(value));
    else this.values.set(key, known ? known.concat([value]) : [value]);
  }

  delete(key: string, value: T): void {
    const known = this.values.get(key);
    if (known instanceof Set) {
      if (known.delete(value) && known.size === 0) this.values.delete(key);
    } else if (known) {
      const rest = known.filter((other) => other !== value);
      if (rest.length > 0) this.values.set(key, rest);
      else this.values.delete(key);
    }
  }

  /** Not affected by later changes. */
  get(key: string): readonly T[] {
    const known = this.values.get(key);
    return known instanceof Set ? [...known] : (known ?? NO_ITEMS);
  }

  keys(): Iterable<string> {
    return this.values.keys();
  }
}
