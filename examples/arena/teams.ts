export const TEAMS: readonly { readonly name: string; readonly colour: string }[] = [
  { name: 'Red', colour: '#ff5d7a' },
  { name: 'Blue', colour: '#3ec5ff' },
];
