/** Normalizes the times in lower-cased `text` to 24-hour `HH:MM`, as EDC and TripPy do. */
export function respellTimes(text: string): string {
  return text
    .replace(/(\d)(?=[ap]\.?m)/g, '$1 ')
    .replace(/(?<=^| )(\d\d?)(?= [ap]\.?m)/g, '$1:00')
    .replace(/(?<=^| )(?=\d:\d\d)/g, '0')
    .replace(/(\d\d)(:\d\d) ?p\.?m\.?/g, (_, hour: string, minutes: string) => {
      return `${Number(hour) + (Number(hour) < 12 ? 12 : 0)}${minutes}`;
    })
    .replace(/(?<=^| )24(?=:\d\d)/g, '00');
}
