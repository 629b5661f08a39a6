// The build turns these files into their text.
declare module '*.html' {
  const markup: string;
  export default markup;
}

declare module '*.css' {
  const style: string;
  export default style;
}
