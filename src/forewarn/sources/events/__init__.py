"""From records of distress to events, and the firms and years that they cover."""
