import { Refusal } from '../../src/wire/refusal.js';
import type { Properties, PropertyChanges } from '../../src/wire/signaling.js';
import { MAX_PROPERTIES, MAX_PROPERTY_BYTES } from '../../src/wire/signaling.js';

const MAX_KEY_LENGTH: number = 64;

/** A copy with the changes made, or `properties-too-large`. */
export function mergeProperties(current: Properties, changes?: PropertyChanges | null): Properties {
  const entries = Object.entries({ ...current, ...changes }).filter(([, value]): boolean => value !== null);
  if (entries.length > MAX_PROPERTIES)
    throw tooLarge(`There may be ${MAX_PROPERTIES} properties, not ${entries.length}`);
  if (entries.some(([key]): boolean => key === '' || key.length > MAX_KEY_LENGTH)) {
    throw tooLarge(`A property's name must have 1 to ${MAX_KEY_LENGTH} characters`);
  }
  const merged = Object.fromEntries(entries) as Properties;
  const bytes = Buffer.byteLength(JSON.stringify(merged));
  if (bytes > MAX_PROPERTY_BYTES)
    throw tooLarge(`Properties may take ${MAX_PROPERTY_BYTES} bytes as JSON, not ${bytes}`);
  return merged;
}

function tooLarge(message: string): Refusal {
  return new Refusal('properties-too-large', message);
}
