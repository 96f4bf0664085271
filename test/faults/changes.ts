import { job, localQueue, namespace, pathOf, pod, queuePair, workloadFor } from '@/sandbox/samples';

const NAMES = 60;
/** Two-, three- and four-byte characters, for a cut to land in. */
export const WIDE_TEXT = 'größe 待機 🚧';

/** Random changes to a bounded set of names, in a sandbox without controllers. `pick(n)` is below `n`. */
export async function prepareChanges(sandbox, ns, pick) {
  const { client } = sandbox;
  await sandbox.create(namespace(ns), queuePair(ns, 'main'));
  const made = new Map();
  const spare = localQueue(ns, 'spare', `${ns}-main`);
  let spareExists = false;
  const oneOf = (choices) => choices[pick(choices.length)];
  const remove = (object) =>
    client.request('DELETE', pathOf(object), {
      body: { propagationPolicy: 'Background', gracePeriodSeconds: 0 },
    });
  const ownedBy = ({ apiVersion, kind, metadata: { name, uid } }) => [
    { apiVersion, kind, name, uid, controller: true },
  ];

  async function create(name) {
    const queue = oneOf([undefined, 'main', 'spare']);
    const [owner] = await sandbox.create(job(ns, name, { queue, suspend: queue !== undefined }));
    const part = queue
      ? workloadFor(owner, { queue })
      : pod(ns, `${name}-0`, { gates: ['example.com/a', 'example.com/b'] });
    part.metadata.ownerReferences = ownedBy(owner);
    made.set(name, [owner, ...(await sandbox.create(part))]);
  }

  async function drop(name) {
    for (const object of made.get(name).toReversed()) await remove(object);
    made.delete(name);
  }

  async function toggleSpareQueue() {
    await (spareExists ? remove(spare) : sandbox.create(spare));
    spareExists = !spareExists;
  }

  function edit([owner, part]) {
    if (part.kind === 'Pod') {
      const on = pick(2) === 0;
      return pick(3) === 0
        ? client.patch(pathOf(part), 'merge', { spec: { schedulingGates: [{ name: 'example.com/a' }] } })
        : client.patch(pathOf(owner), 'merge', { spec: { suspend: on } });
    }
    if (pick(3) === 0) return client.patch(pathOf(part), 'merge', { spec: { active: pick(2) === 0 } });
    const message = `${WIDE_TEXT} ${pick(1e9)}`;
    const lastTransitionTime = owner.metadata.creationTimestamp;
    const conditions = [
      { type: 'QuotaReserved', status: 'False', reason: 'Pending', message, lastTransitionTime },
    ];
    return client.patch(`${pathOf(part)}/status`, 'merge', { status: { conditions } });
  }

  return async function change() {
    const name = `job-${pick(NAMES)}`;
    const roll = pick(20);
    if (roll === 0) await toggleSpareQueue();
    else if (!made.has(name)) await create(name);
    else if (roll < 4) await drop(name);
    else if (roll < 8) await drop(name).then(() => create(name));
    else await edit(made.get(name));
  };
}
