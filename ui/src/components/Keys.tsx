/** Goes inside a `dl`. */
export function Keys({ action, keys }: { action: string; keys: string[] }) {
  return (
    <div className="spread">
      <dt className="muted">{action}</dt>
      <dd className="actions">
        {keys.map((key) => (
          <kbd key={key}>{key}</kbd>
        ))}
      </dd>
    </div>
  );
}
