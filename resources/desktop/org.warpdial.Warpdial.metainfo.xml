<?xml version="1.0" encoding="UTF-8"?>
<component type="desktop-application">
  <id>org.warpdial.Warpdial</id>
  <name>Warpdial</name>
  <summary>Explore how a GPU runs a CUDA kernel</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      Pick a kernel or open your own. Move a slider for the block, the grid or the memory space, and see at once the
      bandwidth, the warp layout, the bank conflicts and the sectors that each request moves.
    </p>
    <p>
      The pictures come from running the kernel on the CPU, so they need no GPU. With one, here or on a server, every
      time is measured.
    </p>
  </description>
  <launchable type="desktop-id">org.warpdial.Warpdial.desktop</launchable>
  <provides>
    <binary>warpdial</binary>
    <mediatype>application/x-warpdial</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="1.0.0" date="2026-12-25"/>
  </releases>
</component>
