export const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

export const inSeconds = (seconds: number): string => `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;

export const asRatio = (ratio: number): string => `${ratio.toFixed(2)}x`;
