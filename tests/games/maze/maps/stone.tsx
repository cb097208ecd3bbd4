<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.10" name="stone" tilewidth="10" tileheight="10" tilecount="1" columns="1">
 <image source="stone.png" width="10" height="10"/>
</tileset>
