<tileset name="props" tilewidth="64" tileheight="64" objectalignment="center">
 <tileoffset x="2" y="-1"/>
 <tile id="2" type="Chest">
  <properties><property name="gold" type="int" value="1"/><property name="wood" value="oak"/></properties>
  <image source="chest.png" width="40" height="20"/>
  <objectgroup><object id="1" x="2" y="4" width="10" height="6"/></objectgroup>
 </tile>
</tileset>
