"""From an input to its Analysis: sources, the plan, the stages and the device."""
