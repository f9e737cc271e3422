declare module 'fs-native-extensions' {
  const locks: { tryLock(file: number, options?: { shared?: boolean }): boolean };
  export default locks;
}
