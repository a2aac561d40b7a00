"""The Explain screen. Each panel is a module; `page` lays them out and wires them up."""
