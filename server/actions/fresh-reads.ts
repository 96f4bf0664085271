import { at, text, type Json } from '@/model/objects/fields';
import { slim } from '@/model/objects/slim';
import type { Slim } from '@/model/objects/types';
import type { Address, Writer } from './writer';

type Identified = Address & { uid: string };

/** What one target's action has learnt since the cache was read, by UID. */
export class FreshReads {
  /** `undefined` stands for an object that is gone, even where another has taken its name. */
  readonly objects = new Map<string, Slim | undefined>();
  private readonly wholes = new Map<string, Json | undefined>();
  private readonly replaced = new Set<string>();

  /** The plan rests on the objects in `basis`, so they are always read together. */
  constructor(
    private readonly writer: Writer,
    private readonly basis: readonly Identified[] = [],
  ) {}

  async readBasis(): Promise<this> {
    await Promise.all(this.basis.map((address) => this.read(address)));
    return this;
  }

  /** After a write to this object was refused. */
  async reread(address: Identified): Promise<Slim | undefined> {
    await (this.basis.some(({ uid }) => uid === address.uid) ? this.readBasis() : this.read(address));
    return this.objects.get(address.uid);
  }

  async read(address: Identified): Promise<Slim | undefined> {
    this.learn(address, await this.writer.readWhole(address));
    return this.objects.get(address.uid);
  }

  learn(address: Identified, found: Json | undefined): void {
    const object = found && slim(found, address);
    const isSame = object?.uid === address.uid;
    if (found && !isSame) this.replaced.add(address.uid);
    this.objects.set(address.uid, isSame ? object : undefined);
    this.wholes.set(address.uid, isSame ? found : undefined);
  }

  whole(uid: string | undefined): Json | undefined {
    return this.wholes.get(uid ?? '');
  }

  versionOf(uid: string): string | undefined {
    return text(at(this.wholes.get(uid), 'metadata', 'resourceVersion'));
  }

  /** Another object has its name now. */
  isReplaced(uid: string): boolean {
    return this.replaced.has(uid);
  }
}
