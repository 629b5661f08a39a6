import { recall, remember } from './tab-storage.js';

let name: string = recall('name') ?? '';
const fields: HTMLInputElement[] = [];

export function playerName(): string {
  return name.trim();
}

/** Makes a text field show and change the player's name, which all screens share. */
export function editNameIn(field: HTMLInputElement): void {
  fields.push(field);
  field.value = name;
  field.oninput = (): void => {
    name = field.value;
    remember('name', name);
    for (const other of fields) if (other !== field) other.value = name;
  };
}
