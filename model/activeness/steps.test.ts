import fc from 'fast-check';
import { expect, test } from 'vitest';
import { SimulatedWorkload } from '@/test/support/simulated-workload';
import { nextStep } from './steps';
import { writeFor } from './writes';

/** One write of the controller, decided on `view`, which may be old. A crash is simply that no second write follows. */
function controllerStep(world, view = world.view(), label = world.label) {
  const step = nextStep(view, label, world.now);
  if (!step) return undefined;
  const [wasActive, cause] = [world.view().active, world.deactivatedBy];
  const applied = world.apply(writeFor(step, view, world.now));
  if (applied && !wasActive && world.view().active) {
    expect(cause, 'it reactivates only its own hold').toBe('label');
    expect(label).toBe('clear');
    expect(world.now).toBeGreaterThanOrEqual(world.backoffUntil);
  }
  return step;
}

function settle(world) {
  const steps = [];
  for (let step; steps.length < 20 && (world.reconcileKueue(), (step = controllerStep(world)));)
    steps.push(step);
  return steps;
}

test('label false, label true, then the retry limit: the Workload stays inactive', () => {
  const world = new SimulatedWorkload();
  world.label = 'false';
  expect(settle(world)).toEqual(['hold', 'mark']);
  world.label = 'clear';
  expect(settle(world)).toEqual(['resume', 'unmark']);
  world.kueueGivesUp();
  expect(settle(world)).toEqual([]);
  expect(world.view().active).toBe(false);
});

test('against something that keeps reactivating, it holds again once and then stops', () => {
  const world = new SimulatedWorkload();
  world.label = 'false';
  settle(world);
  const rounds = [1, 2, 3].map(() => (world.personSets(true), settle(world)));
  expect(rounds).toEqual([['hold-again'], ['give-up', 'forget'], []]);
});

test('a hold waits out the backoff, and puts the retry count back', () => {
  const world = new SimulatedWorkload();
  world.kueueBacksOff();
  world.label = 'false';
  settle(world);
  expect(world.view().requeue).toBeUndefined();
  world.label = 'clear';
  expect(settle(world)).toEqual([]);
  world.now += 60_000;
  expect(settle(world)).toEqual(['resume', 'restore-retries', 'unmark', 'forget']);
  expect(world.view().requeue.count).toBe(1);
});

test('an owner that cannot be read lifts no hold', () => {
  const world = new SimulatedWorkload(true);
  world.label = 'unknown';
  expect(settle(world)).toEqual(['mark']);
});

const EVENTS = {
  labelFalse: (world) => (world.label = 'false'),
  labelClear: (world) => (world.label = 'clear'),
  labelUnreadable: (world) => (world.label = 'unknown'),
  kueue: (world) => world.reconcileKueue(),
  kueueBacksOff: (world) => world.kueueBacksOff(),
  kueueGivesUp: (world) => world.kueueGivesUp(),
  personActivates: (world) => world.personSets(true),
  personDeactivates: (world) => world.personSets(false),
  personTakesOver: (world) => world.personRemovesAnnotation(),
  replacedPastWebhook: (world) => world.create(false),
  replacedThroughWebhook: (world) => world.create(world.label === 'false'),
  time: (world) => (world.now += 30_000),
  controller: (world) => controllerStep(world),
  controllerAgain: (world) => controllerStep(world),
  staleController: (world, age) => controllerStep(world, world.view(age)),
};

test('in any interleaving it lifts only its own hold, never flaps and always settles', () => {
  const events = fc.array(fc.tuple(fc.constantFrom(...Object.keys(EVENTS)), fc.nat(5)), {
    maxLength: 40,
    size: 'max',
  });
  fc.assert(
    fc.property(events, fc.constantFrom('false', 'clear'), (script, finalLabel) => {
      const world = new SimulatedWorkload();
      for (const [event, age] of script) EVENTS[event](world, age);
      world.label = finalLabel;
      world.now += 120_000;
      const steps = settle(world);
      expect(steps.length).toBeLessThanOrEqual(6);
      expect(
        steps.filter((step) => ['hold', 'hold-again', 'resume'].includes(step)).length,
      ).toBeLessThanOrEqual(1);
      const { active, conditions } = world.view();
      const gaveUp = conditions.some(({ reason }) => reason === 'Overridden');
      const held = !active || (gaveUp && world.reactivationsByPerson >= 2);
      const resumed = active || world.deactivatedBy !== 'label';
      expect(finalLabel === 'false' ? held : resumed).toBe(true);
    }),
    { seed: 7, numRuns: 3000 },
  );
});
