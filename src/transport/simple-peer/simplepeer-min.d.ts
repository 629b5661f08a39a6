// The prebuilt bundle, unlike the package's main file, needs no `process`, `events` or `Buffer` polyfill.
declare module 'simple-peer/simplepeer.min.js' {
  import SimplePeer from 'simple-peer';
  export default SimplePeer;
}
