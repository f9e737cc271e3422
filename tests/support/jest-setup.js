// Jest loads this outside its sandbox, where only tsx can resolve the product's imports.
import { tsImport } from 'tsx/esm/api';

export default (await tsImport('./global-setup.ts', import.meta.url)).default;
